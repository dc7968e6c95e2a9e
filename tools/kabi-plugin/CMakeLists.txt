# The host's libMLIR is shared: a private copy would register dialects twice.
add_library(KABIPlugin MODULE Plugin.cpp)
target_link_libraries(KABIPlugin PRIVATE KABIProgram KABISharedLld)
target_compile_definitions(KABIPlugin PRIVATE KABI_VERSION="${PROJECT_VERSION}")
# A sanitizer's runtime is left to the program that loads the plugin.
if(NOT KABI_SANITIZERS AND NOT KABI_FUZZ)
  target_link_options(KABIPlugin PRIVATE LINKER:-z,defs)
endif()
add_dependencies(kabi-tools KABIPlugin)
