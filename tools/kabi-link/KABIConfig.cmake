# What find_package(KABI) finds in a build tree or a wheel: the component HIP.

include("${CMAKE_CURRENT_LIST_DIR}/KABIHIP.cmake")
if(KABI_FIND_COMPONENTS AND NOT KABI_FIND_COMPONENTS STREQUAL HIP)
  set(KABI_FOUND FALSE)
  set(KABI_NOT_FOUND_MESSAGE "Only an installed kabi has components other than HIP.")
endif()
