kabi_add_mlir_library(KABIProperty
  Check.cpp
  ProbeArguments.cpp
  ProbeImplicit.cpp
  ProbePointers.cpp
  Suite.cpp
  Types.cpp
  Values.cpp
  Writer.cpp
  LINK KABIMachineCode KABIRun)

kabi_add_test_program(kabi-property kabi-property.cpp
  LINK KABIProperty KABIStaticLldWithHost)
