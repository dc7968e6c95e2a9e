kabi_add_mlir_library(KABILayout
  Arrange.cpp
  Layout.cpp
  LoadPlan.cpp
  Pieces.cpp
  SlotMap.cpp
  LINK KABIAnalysis)
