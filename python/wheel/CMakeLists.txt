# Each tool would bring an LLVM of its own, so in a wheel their `main`s are
# functions of libkabi.so, which kabi/_tools.py calls.

# kabi_add_wheel_tool(<function> <source>... LINK <library>...)
function(kabi_add_wheel_tool function)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LINK)
  add_library(${function} OBJECT ${arg_UNPARSED_ARGUMENTS})
  add_dependencies(${function} KABIGeneratedHeaders)
  target_compile_definitions(${function} PRIVATE main=${function})
  target_compile_options(${function} PRIVATE -Werror=return-type
    "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/Main.h")
  target_link_libraries(${function} PRIVATE ${arg_LINK})
  target_sources(kabi PRIVATE $<TARGET_OBJECTS:${function}>)
  target_link_libraries(kabi PRIVATE ${arg_LINK})
endfunction()

foreach(name Compile Inspect Link Run)
  string(TOLOWER kabi-${name} tool)
  get_target_property(folder ${tool} SOURCE_DIR)
  get_target_property(sources ${tool} SOURCES)
  get_target_property(libraries ${tool} LINK_LIBRARIES)
  list(TRANSFORM sources PREPEND ${folder}/)
  list(FILTER libraries EXCLUDE REGEX ^KABIStatic)
  kabi_add_wheel_tool(kabi${name}Main ${sources} LINK ${libraries})
endforeach()

kabi_add_wheel_tool(kabiOptMain OptMain.cpp LINK KABICAPI)
target_include_directories(kabiOptMain PRIVATE ${PROJECT_SOURCE_DIR}/lib)

# A wheel cannot hold the links that a versioned library has.
set_property(TARGET kabi kabi-mgpu PROPERTY SOVERSION)
set_property(TARGET kabi PROPERTY VERSION)
install(TARGETS kabi kabi-python LIBRARY DESTINATION kabi COMPONENT python)
install(FILES ${KABI_DEVICE_LIBS_LICENSE}
  DESTINATION ${SKBUILD_METADATA_DIR}/licenses/ROCm-Device-Libs COMPONENT python)

# pip puts these under the prefix, beside the commands.
add_dependencies(kabi kabi-hip kabi-mgpu)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share DESTINATION ${SKBUILD_DATA_DIR}
  USE_SOURCE_PERMISSIONS COMPONENT python)
install(FILES ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/kabi-hip.o
  DESTINATION ${SKBUILD_DATA_DIR}/lib COMPONENT python)
install(TARGETS kabi-mgpu LIBRARY DESTINATION ${SKBUILD_DATA_DIR}/lib COMPONENT python)
