kabi_add_library(KABIObject
  Bundle.cpp
  CodeObject.cpp
  CText.cpp
  Finish.cpp
  FinishMetadata.cpp
  Metadata.cpp
  ObjectPlan.cpp
  PlanHeader.cpp
  PlanJSON.cpp
  LINK KABIRuntime KABISupport)
