//===- Session.h - One call's use of an MLIR context ------------*- C++ -*-===//

#ifndef KABI_LIB_CAPI_SESSION_H
#define KABI_LIB_CAPI_SESSION_H

#include "Options.h"
#include "kabi/Compiler/Session.h"

namespace kabi::capi {

using SessionWork = llvm::function_ref<llvm::LogicalResult(
    const CompileOptions &, KabiResult &)>;

/// Runs `work` with the threads that `options` ask for, and collects the
/// diagnostics and timings of `context`.
KabiResult *runSession(Context &context, llvm::ArrayRef<KabiOption> options,
                       SessionWork work);

/// Compiles `module`, which is changed, into the data of `result`.
llvm::LogicalResult compileInto(KabiResult &result, mlir::ModuleOp module,
                                const CompileOptions &options,
                                KabiOutput output);

} // namespace kabi::capi

#endif // KABI_LIB_CAPI_SESSION_H
