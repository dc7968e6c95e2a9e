kabi_add_unit_test(kabi-support-tests ChipTest.cpp NestingTest.cpp LINK KABISupport KABISharedLLVM)
# A sanitizer has its own handlers, and reports the crashes that these make.
if(NOT KABI_SANITIZERS)
  kabi_add_unit_test(kabi-guard-tests GuardTest.cpp LINK KABICompiler KABISpawnedLld)
endif()
