find_package(GTest REQUIRED)
find_program(KABI_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${KABI_LIT} -sv --show-unsupported ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(lit PROPERTIES TIMEOUT 3000)

add_subdirectory(Host)
add_subdirectory(Inspect)
add_subdirectory(Launch)
add_subdirectory(MachineCode)
add_subdirectory(Object)
add_subdirectory(Runtime)
add_subdirectory(Execution)
