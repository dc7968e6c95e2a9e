kabi_add_library(KABIRuntime NO_LLVM
  CopyProgram.cpp
  Encoding.cpp
  Evaluator.cpp
  Expression.cpp
  HiddenFields.cpp
  MessagePack.cpp
  Names.cpp
  Note.cpp
  OpenPlan.cpp
  Transfers.cpp
  Verify.cpp
)

# The C API alone, for programs in any language.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
add_library(kabi-runtime SHARED $<TARGET_OBJECTS:KABIRuntime>)
target_link_libraries(kabi-runtime PUBLIC KABIOptions)
target_link_options(kabi-runtime PRIVATE LINKER:--version-script=${exports})
set_target_properties(kabi-runtime PROPERTIES
  LINKER_LANGUAGE CXX LINK_DEPENDS ${exports} SOVERSION ${PROJECT_VERSION_MAJOR})
add_dependencies(kabi-tools kabi-runtime)

# It names no HIP library, so that a program can link the one that it has.
add_library(kabi-mgpu SHARED Mgpu.cpp)
target_link_libraries(kabi-mgpu PRIVATE KABIOptions)
set_target_properties(kabi-mgpu PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR})
add_dependencies(kabi-tools kabi-mgpu)
