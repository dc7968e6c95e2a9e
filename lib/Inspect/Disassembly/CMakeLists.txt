kabi_add_library(KABIDisassembly
  Disassembler.cpp Instruction.cpp Occupancy.cpp PointerFlow.cpp Statistics.cpp
  LINK KABIObject)
