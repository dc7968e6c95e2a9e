kabi_add_library(KABIInspect
  ByteMap.cpp
  Diff.cpp
  Figures.cpp
  Html.cpp
  Json.cpp
  Names.cpp
  Print.cpp
  Report.cpp
  Text.cpp
  LINK KABIDisassembly)
add_subdirectory(Disassembly)
