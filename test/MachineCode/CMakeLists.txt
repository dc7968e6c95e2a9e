kabi_add_library(KABIMachineCode
  Access.cpp Assembly.cpp Floats.cpp Interpreter.cpp Operations.cpp Wave.cpp
  LINK KABIDisassembly KABIObject)
target_include_directories(KABIMachineCode INTERFACE ${PROJECT_SOURCE_DIR}/test)

kabi_add_test_program(kabi-interpret kabi-interpret.cpp
  LINK KABIMachineCode KABIStaticLLVM)
