kabi_add_library(KABIHost
  CText.cpp
  Header.cpp
  JSON.cpp
  LINK KABIRuntime
)
