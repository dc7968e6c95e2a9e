kabi_add_mlir_library(KABICAPI
  Compile.cpp
  Contents.cpp
  Inspect.cpp
  Module.cpp
  Options.cpp
  Result.cpp
  Run.cpp
  Session.cpp
  Types.cpp
  UpstreamPasses.cpp
  LINK KABIInspect KABIProgram KABIRun)
set_source_files_properties(Result.cpp PROPERTIES
  COMPILE_DEFINITIONS KABI_VERSION="${PROJECT_VERSION}")

# Both C APIs, with an LLVM that cannot meet another one in the same process.
set(exports ${PROJECT_SOURCE_DIR}/lib/Runtime/Exports.map)
add_library(kabi SHARED $<TARGET_OBJECTS:KABICAPI> $<TARGET_OBJECTS:KABIRuntime>)
target_link_libraries(kabi PUBLIC KABIOptions PRIVATE KABICAPI KABIStaticLldWithHost)
# The build ID is in the keys of Triton's caches.
target_link_options(kabi PRIVATE
  LINKER:--version-script=${exports} LINKER:-z,nodelete LINKER:--build-id)
# A sanitizer's runtime is left to the program that loads the library.
if(NOT KABI_SANITIZERS AND NOT KABI_FUZZ)
  target_link_options(kabi PRIVATE LINKER:-z,defs)
endif()
set_target_properties(kabi PROPERTIES
  LINKER_LANGUAGE CXX LINK_DEPENDS ${exports} SOVERSION ${PROJECT_VERSION_MAJOR})
