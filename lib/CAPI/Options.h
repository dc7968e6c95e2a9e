//===- Options.h - From a call's options to variables -----------*- C++ -*-===//

#ifndef KABI_LIB_CAPI_OPTIONS_H
#define KABI_LIB_CAPI_OPTIONS_H

#include "Result.h"
#include "kabi/Compiler/Pipeline.h"

namespace kabi::capi {

llvm::LogicalResult readOptions(llvm::ArrayRef<KabiOption> given,
                                llvm::ArrayRef<NamedOption> known,
                                KabiResult &result);

} // namespace kabi::capi

#endif // KABI_LIB_CAPI_OPTIONS_H
