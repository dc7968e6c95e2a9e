# kabi's libraries are compiled once and name no LLVM library. Each binary then
# picks KABISharedLLVM, to live beside a host's libMLIR, or KABIStaticLLVM, to
# start fast and keep its LLVM private.

find_package(Threads REQUIRED)

add_library(KABIOptions INTERFACE)
target_include_directories(KABIOptions INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# libstdc++ 12 uses what it has deprecated. The macro silences it, and not LLVM.
target_compile_options(KABIOptions INTERFACE
  $<BUILD_INTERFACE:-Wall -Wextra -Wno-unused-parameter -U__DEPRECATED -ffunction-sections
                    -fdata-sections $<$<CONFIG:Release>:-O2>>)
target_link_options(KABIOptions INTERFACE $<BUILD_INTERFACE:LINKER:--gc-sections>)
# LLVM's libraries come before kabi's on a link line, which only lld accepts.
set(use_lld -fuse-ld=lld -B${LLVM_TOOLS_BINARY_DIR})
target_link_options(KABIOptions INTERFACE "$<BUILD_INTERFACE:${use_lld}>")
if(KABI_SANITIZERS)
  target_compile_options(KABIOptions INTERFACE
    -fsanitize=${KABI_SANITIZERS} -fno-sanitize-recover=all -g1 -UNDEBUG)
  target_link_options(KABIOptions INTERFACE -fsanitize=${KABI_SANITIZERS})
  target_sources(KABIOptions INTERFACE
    $<BUILD_INTERFACE:$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${CMAKE_CURRENT_LIST_DIR}/SanitizerDefaults.c>>)
endif()
if(KABI_FUZZ)
  target_compile_options(KABIOptions INTERFACE -fsanitize=fuzzer-no-link)
  target_link_options(KABIOptions INTERFACE -fsanitize=fuzzer-no-link)
endif()

add_library(KABILLVMHeaders INTERFACE)
separate_arguments(llvm_definitions NATIVE_COMMAND "${LLVM_DEFINITIONS}")
target_compile_options(KABILLVMHeaders INTERFACE ${llvm_definitions})
target_compile_features(KABILLVMHeaders INTERFACE $<INSTALL_INTERFACE:cxx_std_17>)
target_include_directories(KABILLVMHeaders SYSTEM INTERFACE
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
  ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})

add_library(KABISharedLLVM INTERFACE)
target_link_libraries(KABISharedLLVM INTERFACE MLIR LLVM)

# The imported targets would each add libLLVM.so, so the archives are named
# directly; the linker takes only the members that it needs.
set(lld_archives ${LLVM_LIBRARY_DIR}/liblldELF.a ${LLVM_LIBRARY_DIR}/liblldCommon.a)
file(GLOB llvm_archives ${LLVM_LIBRARY_DIR}/libLLVM*.a ${LLVM_LIBRARY_DIR}/libMLIR*.a)
list(FILTER llvm_archives EXCLUDE REGEX "/lib[^/]*(Test|TableGen|Tblgen)[^/]*$")
add_library(KABIStaticLLVM INTERFACE)
target_link_libraries(KABIStaticLLVM INTERFACE
  -Wl,--start-group ${llvm_archives} ${lld_archives} -Wl,--end-group
  z zstd Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(KABIStaticLLVM INTERFACE "$<INSTALL_INTERFACE:${use_lld}>")

# tcmalloc saves a tool that compiles about a twentieth of its time. Sanitizers
# bring their own malloc.
add_library(KABIStaticMalloc INTERFACE)
find_library(KABI_TCMALLOC libtcmalloc_minimal.a)
if(KABI_TCMALLOC AND NOT KABI_SANITIZERS AND NOT KABI_FUZZ)
  target_link_libraries(KABIStaticMalloc INTERFACE
    $<LINK_LIBRARY:WHOLE_ARCHIVE,${KABI_TCMALLOC}>)
endif()

# kabi_add_library(<name> <source>... [NO_LLVM] [LINK <kabi library>...])
function(kabi_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg NO_LLVM "" LINK)
  add_library(${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC KABIOptions ${arg_LINK})
  if(NOT arg_NO_LLVM)
    target_link_libraries(${name} PUBLIC KABILLVMHeaders)
  endif()
endfunction()

add_custom_target(kabi-tools)

# kabi_add_tool(<name> <source>... LINK <library>...)
function(kabi_add_tool name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LINK)
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE KABIOptions ${arg_LINK})
  # Relocating LLVM's tables would add a sixth to a small compile.
  if(NOT KABI_SANITIZERS AND NOT KABI_FUZZ)
    target_link_options(${name} PRIVATE -no-pie)
  endif()
  add_dependencies(kabi-tools ${name})
endfunction()

# kabi_tablegen(<target> <file.td> [<output> <flags>]...)
# Generates files beside where <file.td> would be in the build tree.
function(kabi_tablegen target source)
  cmake_path(ABSOLUTE_PATH source)
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  set(outputs)
  while(ARGN)
    list(POP_FRONT ARGN output flags)
    separate_arguments(flags)
    cmake_path(ABSOLUTE_PATH output BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_custom_command(OUTPUT ${output}
      COMMAND mlir-tblgen ${flags} -I${PROJECT_SOURCE_DIR}/include ${includes}
              ${source} --write-if-changed -o ${output} -d ${output}.d
      DEPENDS ${source} DEPFILE ${output}.d VERBATIM)
    list(APPEND outputs ${output})
  endwhile()
  add_custom_target(${target} ALL DEPENDS ${outputs})
endfunction()

# kabi_add_mlir_library(<name> <source>... [LINK <kabi library>...])
# As kabi_add_library, with the generated headers and the precompiled one.
function(kabi_add_mlir_library name)
  kabi_add_library(${name} ${ARGN})
  add_dependencies(${name} KABIGeneratedHeaders)
  if(name STREQUAL KABIDialect)
    target_precompile_headers(${name} PRIVATE ${PROJECT_SOURCE_DIR}/lib/Precompiled.h)
  else()
    target_precompile_headers(${name} REUSE_FROM KABIDialect)
  endif()
  target_compile_options(${name} PRIVATE
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endfunction()
