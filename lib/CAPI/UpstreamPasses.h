//===- UpstreamPasses.h - The passes of MLIR that scripts get ---*- C++ -*-===//

#ifndef KABI_LIB_CAPI_UPSTREAMPASSES_H
#define KABI_LIB_CAPI_UPSTREAMPASSES_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace kabi::capi {

/// Registers the passes, once in a process, and adds the interfaces that they
/// need to `registry`.
void registerUpstreamPasses(mlir::DialectRegistry &registry);

} // namespace kabi::capi

#endif // KABI_LIB_CAPI_UPSTREAMPASSES_H
