//===- StackCopy.h - Copies of arguments on the stack -----------*- C++ -*-===//

#ifndef KABI_LIB_TRANSFORMS_STACKCOPY_H
#define KABI_LIB_TRANSFORMS_STACKCOPY_H

#include "kabi/Dialect/KABIOps.h"

namespace kabi {

/// A stack object that is filled with bytes of an argument.
struct StackCopy {
  mlir::LLVM::AllocaOp alloca;
  /// The memcpy or store that fills it.
  mlir::Operation *fill = nullptr;
  unsigned argument = 0;
  uint32_t begin = 0;
  uint32_t end = 0;
  /// Why the argument cannot stand in for the object; empty if it can.
  std::string obstacle;
};

std::optional<StackCopy> matchStackCopy(mlir::LLVM::AllocaOp alloca,
                                        const mlir::SymbolTable &symbols);

} // namespace kabi

#endif // KABI_LIB_TRANSFORMS_STACKCOPY_H
