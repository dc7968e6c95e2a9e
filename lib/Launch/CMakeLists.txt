kabi_add_mlir_library(KABILaunch
  Agreement.cpp
  FoldArguments.cpp
  HostValues.cpp
  Operands.cpp
  LINK KABITransforms)
