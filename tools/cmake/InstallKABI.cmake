# Installs the tools, the plugin, and every library under lib as the package
# KABI. A target KABIDialect is exported as KABI::Dialect.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

function(kabi_list_targets result folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  list(REMOVE_ITEM children ${PROJECT_SOURCE_DIR}/tools/bench)
  foreach(child IN LISTS children)
    kabi_list_targets(nested ${child})
    list(APPEND targets ${nested})
  endforeach()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

# The component C has what a program needs no LLVM headers for; CXX has the rest.
function(kabi_install_target name component)
  string(REGEX REPLACE ^KABI "" exported ${name})
  set_target_properties(${name} PROPERTIES
    EXPORT_NAME ${exported} INSTALL_RPATH_USE_LINK_PATH ON
    INSTALL_RPATH "$ORIGIN;$ORIGIN/${bin_to_lib}")
  install(TARGETS ${name} EXPORT KABI${component}Targets
    LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

kabi_install_target(KABIOptions C)
foreach(name KABILLVMHeaders KABISharedLLVM KABIStaticLLVM)
  kabi_install_target(${name} CXX)
endforeach()

kabi_list_targets(libraries ${PROJECT_SOURCE_DIR}/lib)
kabi_list_targets(tools ${PROJECT_SOURCE_DIR}/tools)
foreach(name IN LISTS libraries tools)
  get_target_property(type ${name} TYPE)
  if(type MATCHES "EXECUTABLE|MODULE|SHARED")
    kabi_install_target(${name} C)
  elseif(type MATCHES LIBRARY AND name IN_LIST libraries)
    kabi_install_target(${name} CXX)
  endif()
endforeach()

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ ${PROJECT_BINARY_DIR}/include/
  TYPE INCLUDE FILES_MATCHING REGEX "\\.(def|h|h\\.inc|td)$"
  PATTERN CMakeFiles EXCLUDE)

install(FILES ${KABI_DEVICE_LIBS_LICENSE} DESTINATION ${CMAKE_INSTALL_DOCDIR}/ROCm-Device-Libs)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/KABI)
foreach(component C CXX)
  install(EXPORT KABI${component}Targets NAMESPACE KABI:: DESTINATION ${package})
endforeach()
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/KABIConfig.cmake.in
  package/KABIConfig.cmake INSTALL_DESTINATION ${package}
  PATH_VARS CMAKE_INSTALL_DATADIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(package/KABIConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package})
