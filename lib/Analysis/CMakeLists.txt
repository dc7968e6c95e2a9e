kabi_add_mlir_library(KABIAnalysis
  Accesses.cpp
  PointerUses.cpp
  Uses.cpp
  LINK KABIDialect)
