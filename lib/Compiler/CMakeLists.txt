kabi_add_mlir_library(KABICompiler
  AttachTarget.cpp
  Compiler.cpp
  Dialects.cpp
  MakeTarget.cpp
  Pipeline.cpp
  Read.cpp
  TargetInterface.cpp
  ToLLVMInterfaces.cpp
  LINK KABILaunch KABITarget)
