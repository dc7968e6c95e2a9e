//===- Options.h - From a call's options to variables -----------*- C++ -*-===//

#ifndef KABI_LIB_CAPI_OPTIONS_H
#define KABI_LIB_CAPI_OPTIONS_H

#include "Result.h"

#include <variant>

namespace kabi::capi {

/// An option that a function knows, and the variable that it sets.
struct KnownOption {
  llvm::StringLiteral name;
  std::variant<bool *, int *, unsigned *, uint64_t *, std::string *,
               llvm::SmallVectorImpl<std::string> *>
      storage;
};

llvm::LogicalResult readOptions(llvm::ArrayRef<KabiOption> given,
                                llvm::ArrayRef<KnownOption> known,
                                KabiResult &result);

} // namespace kabi::capi

#endif // KABI_LIB_CAPI_OPTIONS_H
