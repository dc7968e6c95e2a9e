kabi_add_library(KABIRuntime NO_LLVM
  Encoding.cpp
  Names.cpp
  Note.cpp
  Verify.cpp
)
