kabi_add_tool(kabi-opt kabi-opt.cpp LINK KABIProgram KABISharedLld KABIStaticMalloc)
