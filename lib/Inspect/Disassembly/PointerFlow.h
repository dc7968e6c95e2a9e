//===- PointerFlow.h - Follow a pointer through machine code ----*- C++ -*-===//

#ifndef KABI_LIB_INSPECT_DISASSEMBLY_POINTERFLOW_H
#define KABI_LIB_INSPECT_DISASSEMBLY_POINTERFLOW_H

#include "Instruction.h"
#include "llvm/ADT/BitVector.h"

namespace kabi::disassembly {

/// Returns a bit for each instruction of `code`: whether, on every path to it,
/// one of its sources is derived from the pointer that starts in `origin`.
llvm::BitVector findPointerUses(llvm::ArrayRef<Instruction> code,
                                Location origin);

} // namespace kabi::disassembly

#endif // KABI_LIB_INSPECT_DISASSEMBLY_POINTERFLOW_H
