kabi_add_tool(kabi-link kabi-link.cpp
  LINK KABICompilerFlags KABIHIP KABIStaticLld KABIStaticMalloc)

# A configuration file for clang is written for each of these.
set(modes preserve reorder pack precompute)

# Writes to `folder` what goes to share/kabi, given the ways from there to the
# tools and to the libraries.
function(kabi_write_clang_configs folder bin lib)
  list(JOIN KABI_HIP_WRAPPED ,--wrap= wrapped)
  foreach(mode IN LISTS modes)
    set(host "")
    if(NOT mode MATCHES "^(preserve|reorder)$")
      set(host "\n# These launch the kernels' twins.\n")
      string(APPEND host "-Xlinker <CFGDIR>/${lib}/kabi-hip.o\n-Wl,--wrap=${wrapped}")
    endif()
    configure_file(mode.cfg.in ${folder}/${mode}.cfg @ONLY)
  endforeach()
  configure_file(KABIHIP.cmake ${folder}/KABIHIP.cmake COPYONLY)
  configure_file(clang-linker-wrapper ${folder}/programs/clang-linker-wrapper COPYONLY)
  set(link ../${bin}/kabi-link)
  configure_file(lld.in ${folder}/programs/lld @ONLY)
  set(link ../${link})
  configure_file(lld.in ${folder}/programs/device/ld.lld @ONLY)
endfunction()

kabi_write_clang_configs(${PROJECT_BINARY_DIR}/share/kabi ../../bin ../../lib)
configure_file(KABIConfig.cmake ${PROJECT_BINARY_DIR}/share/kabi/KABIConfig.cmake COPYONLY)
add_dependencies(kabi-link kabi-hip)

if(NOT SKBUILD)
  include(GNUInstallDirs)
  set(share ${CMAKE_INSTALL_FULL_DATADIR}/kabi)
  file(RELATIVE_PATH bin ${share} ${CMAKE_INSTALL_FULL_BINDIR})
  file(RELATIVE_PATH lib ${share} ${CMAKE_INSTALL_FULL_LIBDIR})
  kabi_write_clang_configs(${CMAKE_CURRENT_BINARY_DIR}/installed/kabi ${bin} ${lib})
  install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/installed/ TYPE DATA USE_SOURCE_PERMISSIONS)
  install(FILES ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/kabi-hip.o TYPE LIB)
endif()
