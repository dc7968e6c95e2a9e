//===- UpstreamPasses.h - The passes of MLIR that scripts get ---*- C++ -*-===//

#ifndef KABI_LIB_CAPI_UPSTREAMPASSES_H
#define KABI_LIB_CAPI_UPSTREAMPASSES_H

namespace kabi::capi {

/// Registers kabi's passes and some of MLIR's, once in a process.
void registerLibraryPasses();

} // namespace kabi::capi

#endif // KABI_LIB_CAPI_UPSTREAMPASSES_H
