kabi_add_test_program(kabi-compiler-c-test CompilerTest.c LINK kabi Threads::Threads)
set_target_properties(kabi-compiler-c-test PROPERTIES C_STANDARD 11)
add_test(NAME kabi-compiler-c-test COMMAND kabi-compiler-c-test)
