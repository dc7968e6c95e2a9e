kabi_add_mlir_library(KABITransforms
  AssignLayout.cpp
  Driver.cpp
  ExpandAccesses.cpp
  ExtendArguments.cpp
  ImplicitPatterns.cpp
  PromotePointers.cpp
  RemoveDeadArguments.cpp
  ResolveImplicitArguments.cpp
  SplitArguments.cpp
  SplitReads.cpp
  StackCopy.cpp
  LINK KABILayout)
