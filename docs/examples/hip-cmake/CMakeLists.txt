cmake_minimum_required(VERSION 3.25)
project(Offsets LANGUAGES HIP)

find_package(KABI REQUIRED COMPONENTS HIP)

add_executable(offsets ../offsets.hip)
kabi_enable_hip(offsets ABI pack)
