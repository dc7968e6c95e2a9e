find_package(nanobind CONFIG REQUIRED)

# The build tree has the package in the form that a wheel gives it.
set(package ${CMAKE_CURRENT_BINARY_DIR}/kabi)

nanobind_add_module(kabi-python NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN kabi
  native/Compiler.cpp
  native/DLPack.cpp
  native/Launcher.cpp
  native/Packer.cpp
  native/Run.cpp)
target_link_libraries(kabi-python PRIVATE kabi)
target_compile_options(kabi-python PRIVATE -fno-plt)
set_target_properties(kabi-python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/kabi
  kabi/[a-z]* kabi/_[a-z]* kabi/__init__.py)
file(MAKE_DIRECTORY ${package})
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/kabi/${source} ${package}/${source} SYMBOLIC)
endforeach()

# These stand for what installing a wheel makes of pyproject.toml.
set(metadata ${package}-${PROJECT_VERSION}.dist-info)
file(WRITE ${metadata}/METADATA "Name: kabi\nVersion: ${PROJECT_VERSION}\n")
file(WRITE ${metadata}/entry_points.txt "[torch.backends]\nkabi = kabi._autoload:run\n")
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/bin/kabi-iree-compile
  CONTENT "#!/bin/sh
PYTHONPATH=\"${CMAKE_CURRENT_BINARY_DIR}\${PYTHONPATH:+:$PYTHONPATH}\" exec \"${Python_EXECUTABLE}\" -m kabi.iree \"$@\"\n"
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

if(SKBUILD)
  add_subdirectory(wheel)
endif()
