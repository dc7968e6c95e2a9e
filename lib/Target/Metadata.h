//===- Metadata.h - What the code object says of its kernels ----*- C++ -*-===//

#ifndef KABI_LIB_TARGET_METADATA_H
#define KABI_LIB_TARGET_METADATA_H

#include "kabi/Dialect/KABIOps.h"
#include "kabi/Object/CodeObject.h"
#include "llvm/BinaryFormat/MsgPackDocument.h"

namespace kabi {

/// Replaces the `.args` that the backend wrote for `kernel`, which describe its
/// machine arguments, by those of its layout. Fails unless the backend has put
/// each machine argument where lowering meant it to be.
llvm::LogicalResult rewriteMetadata(llvm::msgpack::MapDocNode metadata,
                                    mlir::LLVM::LLVMFuncOp kernel);

/// Checks a kernel of the finished code object against its layout.
llvm::LogicalResult checkKernel(const object::Kernel &emitted,
                                mlir::LLVM::LLVMFuncOp kernel);

} // namespace kabi

#endif // KABI_LIB_TARGET_METADATA_H
