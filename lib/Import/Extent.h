//===- Extent.h - How far a pointer into an argument reaches ----*- C++ -*-===//

#ifndef KABI_LIB_IMPORT_EXTENT_H
#define KABI_LIB_IMPORT_EXTENT_H

#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PassManager.h"

namespace kabi {

struct Extent {
  /// The offsets from the pointer that may be read.
  llvm::ConstantRange offsets = llvm::ConstantRange::getEmpty(64);
  /// If so, it is used otherwise than to read, and `offsets` is everything.
  bool escapes = false;
};

/// Bounds run-time indices with LLVM's own range analyses.
class ExtentAnalysis {
public:
  ExtentAnalysis();

  /// Follows the given uses of one pointer, also into callees.
  Extent get(llvm::ArrayRef<llvm::Use *> uses);

private:
  llvm::ConstantRange getOffsets(llvm::GetElementPtrInst &gep);
  llvm::ConstantRange getRange(llvm::Value *value, llvm::Instruction &at);

  llvm::FunctionAnalysisManager analyses;
};

} // namespace kabi

#endif // KABI_LIB_IMPORT_EXTENT_H
