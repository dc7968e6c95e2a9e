kabi_add_mlir_library(KABIProperty
  Check.cpp
  IndexCases.cpp
  IndexEvaluator.cpp
  IndexProgram.cpp
  ProbeArguments.cpp
  ProbeImplicit.cpp
  ProbePointers.cpp
  Suite.cpp
  Types.cpp
  Values.cpp
  WriteIndices.cpp
  Writer.cpp
  LINK KABIMachineCode KABIRun)

kabi_add_test_program(kabi-property kabi-property.cpp
  LINK KABIProperty KABIStaticLldWithHost)
