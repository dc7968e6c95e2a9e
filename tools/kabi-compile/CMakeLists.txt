kabi_add_mlir_library(KABICompilerFlags Clang.cpp CompilerFlags.cpp LINK KABICompiler)
target_include_directories(KABICompilerFlags INTERFACE .)
set_source_files_properties(CompilerFlags.cpp PROPERTIES
  COMPILE_DEFINITIONS KABI_VERSION="${PROJECT_VERSION}")

kabi_add_tool(kabi-compile kabi-compile.cpp LINK KABICompilerFlags KABIStaticLld)
