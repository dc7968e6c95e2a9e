cmake_minimum_required(VERSION 3.25)
project(Sum LANGUAGES C CXX)

find_package(KABI 0.1 REQUIRED)

add_library(front-end OBJECT FrontEnd.cpp)
target_link_libraries(front-end PUBLIC KABI::Dialect)

add_executable(sum-print Print.cpp)
target_link_libraries(sum-print PRIVATE front-end KABI::SharedLLVM)

add_library(driver OBJECT Compile.cpp)
target_link_libraries(driver PUBLIC KABI::Compiler)

add_executable(sum-compile)
target_link_libraries(sum-compile PRIVATE front-end driver KABI::SpawnedLld)

add_executable(sum-compile-shared)
target_link_libraries(sum-compile-shared PRIVATE front-end driver KABI::SharedLld)

add_executable(sum-compile-static)
target_link_libraries(sum-compile-static PRIVATE front-end driver KABI::StaticLld)
