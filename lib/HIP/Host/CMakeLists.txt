# kabi-hip.o goes into each program and library that has twins. It is an object,
# since a configuration file's flags come before the files that need it. It has
# its C++ library inside, and shows nothing but the wrappers, so that it suits
# any program. They are weak, since `clang -r` may bring them a second time.

set(KABI_HIP_WRAPPED
  __hipRegisterFatBinary __hipRegisterFunction __hipUnregisterFatBinary
  hipLaunchKernel hipLaunchKernel_spt
  CACHE INTERNAL "")

kabi_add_library(KABIHIPHost NO_LLVM FatBinary.cpp Registry.cpp Wrappers.cpp LINK KABIRuntime)

list(TRANSFORM KABI_HIP_WRAPPED PREPEND __wrap_ OUTPUT_VARIABLE wrappers)
list(TRANSFORM wrappers PREPEND -u OUTPUT_VARIABLE roots)
list(TRANSFORM wrappers PREPEND --keep-global-symbol= OUTPUT_VARIABLE shown)
set(object ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/kabi-hip.o)
add_custom_command(OUTPUT ${object}
  COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib ${use_lld} ${roots}
          -Wl,--gc-sections,--force-group-allocation,--strip-debug
          $<TARGET_FILE:KABIHIPHost> $<TARGET_FILE:KABIRuntime> -l:libstdc++.a -o whole.o
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-objcopy ${shown} whole.o ${object}
  DEPENDS KABIHIPHost KABIRuntime VERBATIM)
add_custom_target(kabi-hip ALL DEPENDS ${object})
