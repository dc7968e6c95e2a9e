kabi_add_mlir_library(KABICompiler
  AttachTarget.cpp
  Compiler.cpp
  DebugFlags.cpp
  Dialects.cpp
  KernelNames.cpp
  MakeTarget.cpp
  Pipeline.cpp
  Read.cpp
  SerializeEachTarget.cpp
  Session.cpp
  TargetInterface.cpp
  ToLLVMInterfaces.cpp
  UpstreamDialects.cpp
  LINK KABILaunch KABITarget)
add_subdirectory(Program)
