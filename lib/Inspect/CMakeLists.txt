kabi_add_library(KABIInspect
  Diff.cpp Figures.cpp Html.cpp Json.cpp Layout.cpp Names.cpp Report.cpp Text.cpp
  LINK KABIDisassembly KABIHost KABIObject)
