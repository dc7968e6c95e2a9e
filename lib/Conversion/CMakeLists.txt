kabi_add_mlir_library(KABIConversion
  ConvertBodies.cpp
  ConvertToLLVM.cpp
  MachineArguments.cpp
  Raise.cpp
  UpstreamPatterns.cpp
  LINK KABITransforms)
