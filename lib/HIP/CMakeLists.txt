kabi_add_mlir_library(KABIHIP
  Inputs.cpp
  Link.cpp
  LinkCommand.cpp
  Optimize.cpp
  Twins.cpp
  LINK KABICompiler)

add_subdirectory(Host)
