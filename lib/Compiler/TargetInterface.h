//===- TargetInterface.h - kabi behind gpu-module-to-binary -----*- C++ -*-===//

#ifndef KABI_LIB_COMPILER_TARGETINTERFACE_H
#define KABI_LIB_COMPILER_TARGETINTERFACE_H

#include "mlir/IR/DialectRegistry.h"

namespace kabi {

/// Lets `#kabi.target` serialize a `gpu.module`.
void registerTargetInterface(mlir::DialectRegistry &registry);

} // namespace kabi

#endif // KABI_LIB_COMPILER_TARGETINTERFACE_H
