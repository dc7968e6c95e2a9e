kabi_add_unit_test(kabi-dialect-tests SizesTest.cpp LINK KABIDialect KABISharedLLVM)

if(KABI_FUZZ)
  kabi_add_test_program(kabi-dialect-fuzzer DialectFuzzer.cpp
    LINK KABIDialect KABIStaticLLVM -fsanitize=fuzzer)
endif()
