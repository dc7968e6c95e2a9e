# Fetches the ROCm device libraries that are built into kabi.

set(KABI_DEVICE_LIBS "" CACHE PATH
  "Where conda-forge's rocm-device-libs is unpacked; by default it is fetched")
if(NOT KABI_DEVICE_LIBS)
  set(KABI_DEVICE_LIBS ${PROJECT_BINARY_DIR}/rocm-device-libs-6.4.3)
endif()
set(KABI_DEVICE_LIBS_BITCODE ${KABI_DEVICE_LIBS}/lib/amdgcn/bitcode)
set(KABI_DEVICE_LIBS_LICENSE ${KABI_DEVICE_LIBS}/share/doc/ROCm-Device-Libs/LICENSE.TXT)

if(NOT EXISTS ${KABI_DEVICE_LIBS})
  if(NOT Python_Interpreter_FOUND)
    message(FATAL_ERROR "Fetching the device libraries needs Python; or set KABI_DEVICE_LIBS")
  endif()
  message(STATUS "Fetching ROCm's device libraries from conda-forge")
  set(venv ${PROJECT_BINARY_DIR}/fetch-venv)
  execute_process(COMMAND ${Python_EXECUTABLE} -I -m venv ${venv} COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${venv}/bin/python -I -m pip install -q --disable-pip-version-check
    -r ${PROJECT_SOURCE_DIR}/tools/packages/fetch-python.txt COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${venv}/bin/python -I ${CMAKE_CURRENT_LIST_DIR}/fetch_device_libs.py
    ${KABI_DEVICE_LIBS} COMMAND_ERROR_IS_FATAL ANY)
  file(REMOVE_RECURSE ${venv})
endif()
