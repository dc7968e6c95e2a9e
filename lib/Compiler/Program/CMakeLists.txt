kabi_add_mlir_library(KABIProgram
  LaunchLoops.cpp
  Pipeline.cpp
  ShareGlobals.cpp
  LINK KABICompiler)
