kabi_add_mlir_library(KABIRun
  Call.cpp
  Program.cpp
  Reference/Definitions.cpp
  Reference/SpellOut.cpp
  Reference/Untouched.cpp
  Reference/Upstream.cpp
  LINK KABICompiler KABISimulator)
add_subdirectory(Simulator)
