//===- Boundary.h - Where a kernel meets its arguments ----------*- C++ -*-===//

#ifndef KABI_LIB_IMPORT_BOUNDARY_H
#define KABI_LIB_IMPORT_BOUNDARY_H

#include "kabi/Dialect/Implicit.h"
#include "llvm/IR/Instructions.h"

#include <variant>

namespace kabi {

/// A value that a body is to take as a parameter, and where it comes from.
struct BoundaryValue {
  /// An argument that is not byref.
  struct Whole {
    unsigned argument;
  };
  /// Bytes of a byref argument.
  struct Field {
    unsigned argument;
    uint32_t offset;
  };
  /// A pointer to byte `position` of a byref argument, that reads within a
  /// range.
  struct Address {
    unsigned argument;
    int64_t position;
    uint32_t begin, end;
    bool escapes;
  };
  /// A pointer to a stack copy of bytes of a byref argument, which is only
  /// read.
  struct Copy {
    unsigned argument;
    uint32_t begin, end;
    uint64_t align;
  };
  using ImplicitPieces = llvm::SmallVector<ImplicitPiece, 2>;

  /// What stands for it in the body: a parameter, or an instruction of no cost
  /// at the start.
  llvm::Value *standIn;
  std::variant<Whole, Field, Address, Copy, ImplicitPieces> source;
  /// If set, the body looks at no other bits.
  std::optional<llvm::APInt> demanded;
  /// If set, the body takes the value widened to 32 bits.
  std::optional<Extension> extension;
};

/// Gathers what `kernel` takes from its dispatch into stand-ins, and returns
/// them in the order in which its effects need them.
llvm::SmallVector<BoundaryValue> findBoundary(llvm::Function &kernel);

/// Works out how much of each integer of the boundary the kernel needs.
void findIntegerDemands(llvm::Function &kernel,
                        llvm::MutableArrayRef<BoundaryValue> boundary);

/// Replaces `kernel` by a function whose parameters are the boundary.
llvm::Function &extractBody(llvm::Function &kernel,
                            llvm::ArrayRef<BoundaryValue> boundary);

} // namespace kabi

#endif // KABI_LIB_IMPORT_BOUNDARY_H
