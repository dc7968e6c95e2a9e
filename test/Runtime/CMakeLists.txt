kabi_add_library(KABITestPlans NO_LLVM TestPlans.cpp LINK KABIRuntime)
target_include_directories(KABITestPlans PUBLIC .)

kabi_add_unit_test(kabi-runtime-tests PackTest.cpp ReaderTest.cpp LINK KABITestPlans)

kabi_add_test_program(kabi-runtime-c-test CAPITest.c LINK kabi-runtime)
set_target_properties(kabi-runtime-c-test PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF)

if(KABI_FUZZ)
  kabi_add_test_program(kabi-plan-fuzzer PlanFuzzer.cpp LINK KABITestPlans)
  target_link_options(kabi-plan-fuzzer PRIVATE -fsanitize=fuzzer)
endif()
