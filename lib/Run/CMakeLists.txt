kabi_add_mlir_library(KABIRun
  Call.cpp
  Definitions.cpp
  Program.cpp
  SpellOut.cpp
  Untouched.cpp
  Upstream.cpp
  LINK KABICompiler KABIExecution)
