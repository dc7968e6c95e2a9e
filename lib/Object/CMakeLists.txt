kabi_add_library(KABIObject
  Bundle.cpp CodeObject.cpp Metadata.cpp ObjectPlan.cpp
  LINK KABIRuntime)
