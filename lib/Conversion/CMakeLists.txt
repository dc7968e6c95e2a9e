kabi_add_mlir_library(KABIConversion
  ConvertBodies.cpp
  ConvertToLLVM.cpp
  KernelAliases.cpp
  LaunchTypes.cpp
  LowerLaunches.cpp
  MachineArguments.cpp
  NarrowIndices.cpp
  Raise.cpp
  RaiseLaunches.cpp
  UpstreamPatterns.cpp
  LINK KABILaunch)
