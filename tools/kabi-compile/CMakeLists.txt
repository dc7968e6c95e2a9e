kabi_add_mlir_library(KABICompilerFlags Clang.cpp CompilerFlags.cpp LINK KABICompiler)
target_include_directories(KABICompilerFlags INTERFACE .)
set_source_files_properties(CompilerFlags.cpp PROPERTIES
  COMPILE_DEFINITIONS KABI_VERSION="${PROJECT_VERSION}")

kabi_add_tool(kabi-compile kabi-compile.cpp
  LINK KABICompilerFlags KABIStaticLld KABIStaticMalloc)

# Loading the C++ library would add a fifteenth to a small compile.
include(CheckLinkerFlag)
set(static_runtime -static-libstdc++ -static-libgcc)
check_linker_flag(CXX "${static_runtime}" KABI_HAS_STATIC_RUNTIME)
if(KABI_HAS_STATIC_RUNTIME AND NOT KABI_SANITIZERS AND NOT KABI_FUZZ)
  target_link_options(kabi-compile PRIVATE ${static_runtime})
endif()
