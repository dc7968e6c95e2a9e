//===- Occupancy.h - How many waves fit on a SIMD ---------------*- C++ -*-===//

#ifndef KABI_LIB_INSPECT_DISASSEMBLY_OCCUPANCY_H
#define KABI_LIB_INSPECT_DISASSEMBLY_OCCUPANCY_H

#include "kabi/Inspect/Disassembly/Disassembler.h"
#include "kabi/Object/CodeObject.h"

namespace kabi::disassembly {

/// Returns the waves per SIMD that the registers and static LDS of `kernel`
/// leave room for, when its groups are as large as it allows.
unsigned computeOccupancy(const object::Kernel &kernel,
                          const Disassembler &chip);

} // namespace kabi::disassembly

#endif // KABI_LIB_INSPECT_DISASSEMBLY_OCCUPANCY_H
