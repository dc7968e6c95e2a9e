cmake_minimum_required(VERSION 3.25)
project(Launcher LANGUAGES C)

find_package(KABI 0.1 REQUIRED COMPONENTS C)

add_executable(pack ../pack-with-library.c)
target_link_libraries(pack PRIVATE KABI::kabi-runtime)

add_executable(compile compile.c)
target_link_libraries(compile PRIVATE KABI::kabi)
