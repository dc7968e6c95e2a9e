add_library(kabi-mock-runtime MODULE MockRuntime.cpp)
target_link_libraries(kabi-mock-runtime PRIVATE KABIMachineCode KABISharedLLVM)
set_target_properties(kabi-mock-runtime PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/lib)
# As HIP, it also serves libkabi-mgpu, whose functions have the names of its own.
target_link_options(kabi-mock-runtime PRIVATE LINKER:-Bsymbolic-functions)
