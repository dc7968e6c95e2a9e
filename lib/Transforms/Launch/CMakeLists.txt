kabi_add_mlir_library(KABILaunch
  Agreement.cpp
  FoldArguments.cpp
  OutlineLaunches.cpp
  LINK KABITransforms)
