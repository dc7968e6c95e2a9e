//===- Occupancy.h - How many waves fit on a SIMD ---------------*- C++ -*-===//

#ifndef KABI_LIB_INSPECT_DISASSEMBLY_OCCUPANCY_H
#define KABI_LIB_INSPECT_DISASSEMBLY_OCCUPANCY_H

#include "kabi/Inspect/Disassembly/Disassembler.h"
#include "kabi/Object/CodeObject.h"

namespace kabi::disassembly {

/// Returns the waves per SIMD that the registers, static LDS and groups of
/// `kernel` leave room for, as LLVM counts them.
unsigned computeOccupancy(const object::Kernel &kernel,
                          const Disassembler &chip);

} // namespace kabi::disassembly

#endif // KABI_LIB_INSPECT_DISASSEMBLY_OCCUPANCY_H
