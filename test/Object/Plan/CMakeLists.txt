kabi_add_unit_test(kabi-host-tests HostTest.cpp LINK KABIObject KABITestPlans KABISharedLLVM)
kabi_add_test_program(kabi-write-header-test WriteHeaderTest.cpp
  LINK KABIObject KABITestPlans KABISharedLLVM)
