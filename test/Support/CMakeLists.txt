kabi_add_unit_test(kabi-support-tests NestingTest.cpp LINK KABISupport KABISharedLLVM)
