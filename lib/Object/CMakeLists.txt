kabi_add_library(KABIObject
  Bundle.cpp
  CodeObject.cpp
  CText.cpp
  Finish.cpp
  FinishLinked.cpp
  FinishMetadata.cpp
  IREEModule.cpp
  Metadata.cpp
  ObjectPlan.cpp
  PlanHeader.cpp
  PlanJSON.cpp
  LINK KABIRuntime KABISupport)
