//===- Result.h - What a call of the C API produces -------------*- C++ -*-===//

#ifndef KABI_LIB_CAPI_RESULT_H
#define KABI_LIB_CAPI_RESULT_H

#include "kabi-c/Compiler.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/LogicalResult.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/Support/StringSaver.h"

#include <vector>

struct KabiResult {
  void report(KabiSeverity severity, const llvm::Twine &message,
              llvm::StringRef file = "", uint32_t line = 0,
              uint32_t column = 0);

  /// These report an error, if there is one, and return failure for it.
  llvm::LogicalResult fail(const llvm::Twine &message,
                           llvm::StringRef file = "");
  llvm::LogicalResult check(llvm::Error error, llvm::StringRef file = "");

  bool succeeded = false;
  std::string data;
  std::vector<KabiDiagnostic> diagnostics;
  std::vector<KabiTiming> timings;
  llvm::BumpPtrAllocator allocator;
  llvm::UniqueStringSaver strings{allocator};
};

namespace kabi::capi {

/// Returns a new result that `work` has filled.
KabiResult *
makeResult(llvm::function_ref<llvm::LogicalResult(KabiResult &)> work);

llvm::MemoryBufferRef unwrap(KabiInput input);

} // namespace kabi::capi

#endif // KABI_LIB_CAPI_RESULT_H
