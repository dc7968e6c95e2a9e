kabi_add_mlir_library(KABIDialect
  AttrVerifiers.cpp
  Builders.cpp
  Implicit.cpp
  KABIAttrs.cpp
  KABIDialect.cpp
  KABIOps.cpp
  KernelPlan.cpp
  LaunchOperands.cpp
  OpVerifiers.cpp
  Signature.cpp
  TypeLayout.cpp
  Versions.cpp
  LINK KABIRuntime KABISupport)
