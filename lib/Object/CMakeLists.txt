kabi_add_library(KABIObject
  Bundle.cpp
  Choose.cpp
  CodeObject.cpp
  CText.cpp
  Embedded.cpp
  Finish.cpp
  FinishLinked.cpp
  FinishMetadata.cpp
  Metadata.cpp
  ObjectPlan.cpp
  PlanHeader.cpp
  PlanJSON.cpp
  LINK KABIRuntime KABISupport z zstd)
