kabi_add_mlir_library(KABIImport
  Body.cpp
  Boundary.cpp
  Import.cpp
  Prepare.cpp
  RaiseKernel.cpp
  SourceSignature.cpp
  Split.cpp
  StackCopies.cpp
  LINK KABITarget)
