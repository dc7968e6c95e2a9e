kabi_add_mlir_library(KABIRun
  Call.cpp
  Program.cpp
  SpellOut.cpp
  Untouched.cpp
  Upstream.cpp
  LINK KABICompiler KABIExecution)
