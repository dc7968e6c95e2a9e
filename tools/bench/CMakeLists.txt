find_package(benchmark REQUIRED)

kabi_add_library(KABIPackLayouts NO_LLVM PackLayouts.cpp LINK KABIRuntime)

add_executable(kabi-write-pack-header WritePackHeader.cpp)
target_link_libraries(kabi-write-pack-header PRIVATE KABIObject KABIPackLayouts KABISharedLLVM)
set_target_properties(kabi-write-pack-header PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT PackKernels.inc
  COMMAND kabi-write-pack-header > PackKernels.inc
  DEPENDS kabi-write-pack-header)

add_executable(kabi-pack-benchmark PackBenchmark.cpp PackKernels.inc)
target_include_directories(kabi-pack-benchmark PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(kabi-pack-benchmark PRIVATE KABIPackLayouts benchmark::benchmark)
