kabi_add_library(KABIObject CodeObject.cpp Metadata.cpp)
