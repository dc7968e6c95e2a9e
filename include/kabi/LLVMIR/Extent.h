//===- Extent.h - Which bytes are read through a pointer --------*- C++ -*-===//

#ifndef KABI_LLVMIR_EXTENT_H
#define KABI_LLVMIR_EXTENT_H

#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PassManager.h"

namespace kabi {

struct Extent {
  /// For each access, the offsets from the pointer that it may read.
  llvm::SmallVector<llvm::ConstantRange> accesses;
  /// If so, it is used otherwise than to read, and any byte may be accessed.
  bool escapes = false;

  /// Returns the smallest range that holds all accesses.
  llvm::ConstantRange getHull() const;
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

#endif // KABI_LLVMIR_EXTENT_H
