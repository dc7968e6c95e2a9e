add_subdirectory(kabi-inspect)
if(KABI_BUILD_TESTS)
  add_subdirectory(bench)
endif()
