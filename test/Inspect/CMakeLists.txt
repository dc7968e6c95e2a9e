if(KABI_FUZZ)
  kabi_add_test_program(kabi-report-fuzzer ReportFuzzer.cpp
    LINK KABIInspect KABIStaticLLVM -fsanitize=fuzzer)
endif()
