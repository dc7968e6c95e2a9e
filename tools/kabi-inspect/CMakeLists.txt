kabi_add_tool(kabi-inspect kabi-inspect.cpp LINK KABIInspect KABISupport KABIStaticLLVM)
