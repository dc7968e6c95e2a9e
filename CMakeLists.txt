cmake_minimum_required(VERSION 3.25)

# Unless a compiler is chosen, take the one that kabi is tested with.
find_program(KABI_CLANG clang++-22)
if(KABI_CLANG AND NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_CXX_COMPILER ${KABI_CLANG})
  if(NOT CMAKE_C_COMPILER AND NOT DEFINED ENV{CC})
    set(CMAKE_C_COMPILER clang-22)
  endif()
endif()
project(KABI VERSION 0.1.0 LANGUAGES C CXX)

option(KABI_FUZZ "Build the fuzzers, and instrument the libraries for them" OFF)
set(KABI_SANITIZERS "" CACHE STRING "Value of -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "kabi needs LLVM and MLIR 22, found ${LLVM_PACKAGE_VERSION}")
endif()
find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
find_package(GTest QUIET)
find_package(benchmark QUIET)
find_program(KABI_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR})
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)

# By default, a part is built if what it needs is there.
set(can_test OFF)
if(PROJECT_IS_TOP_LEVEL AND GTest_FOUND AND benchmark_FOUND AND KABI_LIT
   AND Python_Interpreter_FOUND)
  set(can_test ON)
endif()
set(can_bind OFF)
if(PROJECT_IS_TOP_LEVEL AND Python_Development.Module_FOUND AND nanobind_ROOT
   AND NOT KABI_SANITIZERS)
  set(can_bind ON)
endif()
option(KABI_BUILD_TESTS "Build the tests and benchmarks" ${can_test})
option(KABI_BUILD_PYTHON "Build the Python package" ${can_bind})
message(STATUS "KABI_BUILD_TESTS=${KABI_BUILD_TESTS} KABI_BUILD_PYTHON=${KABI_BUILD_PYTHON}")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/tools/cmake)
include(AddKABI)

add_subdirectory(include)
add_subdirectory(lib)
add_subdirectory(tools)
if(KABI_BUILD_PYTHON)
  add_subdirectory(python)
endif()
# A wheel has its own, smaller set of files.
if(NOT SKBUILD)
  include(InstallKABI)
endif()
if(KABI_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
