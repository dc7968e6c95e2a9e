add_library(kabi-mock-hip SHARED MockHip.cpp)
target_link_libraries(kabi-mock-hip PRIVATE KABIMachineCode KABIStaticLLVM)
target_link_options(kabi-mock-hip PRIVATE LINKER:--exclude-libs,ALL)
# Clang links every HIP program with a library of this name.
set_target_properties(kabi-mock-hip PROPERTIES
  OUTPUT_NAME amdhip64 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/mock-hip/lib)
file(WRITE ${PROJECT_BINARY_DIR}/test/mock-hip/mock.cfg
  "--offload-arch=gfx942 -nogpuinc -nogpulib -L<CFGDIR>/lib -Wl,-rpath,<CFGDIR>/lib\n")
