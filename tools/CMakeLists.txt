add_subdirectory(kabi-inspect)
