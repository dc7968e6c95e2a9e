kabi_add_tool(kabi-link kabi-link.cpp LINK KABICompilerFlags KABIHIP KABIStaticLld)

# A configuration file for clang is written for each of these.
set(modes preserve reorder pack)

# Writes to `folder` what goes to share/kabi, given the ways from there to the
# tools and to the libraries.
function(kabi_write_clang_configs folder bin lib)
  foreach(mode IN LISTS modes)
    set(host "-Xlinker @host_object@\n-Wl,@wraps@")
    if(mode MATCHES "^(preserve|reorder)$")
      set(host "")
    endif()
    set(host_object <CFGDIR>/${lib}/kabi-hip.o)
    list(TRANSFORM KABI_HIP_WRAPPED PREPEND --wrap= OUTPUT_VARIABLE wraps)
    list(JOIN wraps , wraps)
    string(CONFIGURE "${host}" host @ONLY)
    configure_file(mode.cfg.in ${folder}/${mode}.cfg @ONLY)
  endforeach()
  configure_file(clang-linker-wrapper ${folder}/programs/clang-linker-wrapper COPYONLY)
  set(link ../${bin}/kabi-link)
  configure_file(lld.in ${folder}/programs/lld @ONLY)
  set(link ../${link})
  configure_file(lld.in ${folder}/programs/device/ld.lld @ONLY)
endfunction()

kabi_write_clang_configs(${PROJECT_BINARY_DIR}/share/kabi ../../bin ../../lib)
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
