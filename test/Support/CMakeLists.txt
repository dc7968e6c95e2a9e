kabi_add_unit_test(kabi-support-tests ChipTest.cpp NestingTest.cpp LINK KABISupport KABISharedLLVM)
