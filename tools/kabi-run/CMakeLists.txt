kabi_add_mlir_library(KABIRunInputs
  Inputs.cpp MakeArguments.cpp ParseArguments.cpp LINK KABIRun)

kabi_add_tool(kabi-run kabi-run.cpp
  LINK KABIRunInputs KABICompilerFlags KABIStaticLldWithHost)
