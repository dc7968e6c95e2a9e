set(source ${CMAKE_CURRENT_SOURCE_DIR}/Inputs/kernels.ll)
add_custom_command(OUTPUT kernels.hsaco DEPENDS ${source}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llc -mcpu=gfx942 -filetype=obj ${source} -o kernels.o
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/ld.lld -shared kernels.o -o kernels.hsaco)
kabi_add_unit_test(kabi-object-tests BundleTest.cpp CodeObjectTest.cpp kernels.hsaco
  LINK KABIObject KABIStaticLLVM)
target_compile_definitions(kabi-object-tests PRIVATE
  KABI_TEST_OBJECT="${CMAKE_CURRENT_BINARY_DIR}/kernels.hsaco")

if(KABI_FUZZ)
  kabi_add_test_program(kabi-code-object-fuzzer CodeObjectFuzzer.cpp
    LINK KABIObject KABIStaticLLVM -fsanitize=fuzzer)
  kabi_add_test_program(kabi-bundle-fuzzer BundleFuzzer.cpp
    LINK KABIObject KABIStaticLLVM -fsanitize=fuzzer)
endif()
