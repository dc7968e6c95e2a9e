# Linking LLVM alone shows that the library needs no MLIR.
kabi_add_unit_test(kabi-llvmir-tests CutTest.cpp LINK KABILLVMIR LLVM)
