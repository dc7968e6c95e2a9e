kabi_add_unit_test(kabi-inspect-tests FragmentTest.cpp LINK KABIInspect KABIStaticLLVM)

if(KABI_FUZZ)
  kabi_add_test_program(kabi-report-fuzzer ReportFuzzer.cpp
    LINK KABIInspect KABIStaticLLVM -fsanitize=fuzzer)
endif()
