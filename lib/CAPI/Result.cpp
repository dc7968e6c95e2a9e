//===- Result.cpp - Results and versions ----------------------------------===//

#include "Result.h"

#include "kabi/Support/Guard.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Config/llvm-config.h"

using namespace llvm;
using namespace kabi;

uint32_t kabiGetApiVersion() { return KABI_API_VERSION; }
const char *kabiGetVersion() { return KABI_VERSION; }
const char *kabiGetLLVMVersion() { return LLVM_VERSION_STRING; }

void KabiResult::report(KabiSeverity severity, const Twine &message,
                        StringRef file, uint32_t line, uint32_t column) {
  diagnostics.push_back({severity, strings.save(message).data(),
                         strings.save(file).data(), line, column});
}

LogicalResult KabiResult::fail(const Twine &message, StringRef file) {
  report(KabiSeverityError, message, file);
  return failure();
}

LogicalResult KabiResult::check(Error error, StringRef file) {
  return error ? fail(toString(std::move(error)), file) : success();
}

KabiResult *capi::makeResult(function_ref<LogicalResult(KabiResult &)> work) {
  // No other code can see this library's LLVM.
  installFatalErrorHandlers();
  auto *result = new KabiResult;
  result->succeeded = succeeded(work(*result));
  if (result->succeeded)
    return result;
  result->data.clear();
  // Some upstream passes fail without a word.
  if (none_of(result->diagnostics, [](const KabiDiagnostic &diagnostic) {
        return diagnostic.severity == KabiSeverityError;
      }))
    result->report(KabiSeverityError, "a pass failed, and gave no reason");
  return result;
}

MemoryBufferRef capi::unwrap(KabiInput input) {
  return {StringRef(static_cast<const char *>(input.data), input.size),
          input.name ? input.name : "<input>"};
}

bool kabiResultSucceeded(const KabiResult *result) { return result->succeeded; }

const char *kabiResultGetData(const KabiResult *result) {
  return result->data.c_str();
}

size_t kabiResultGetSize(const KabiResult *result) {
  return result->data.size();
}

size_t kabiResultGetNumDiagnostics(const KabiResult *result) {
  return result->diagnostics.size();
}

const KabiDiagnostic *kabiResultGetDiagnostic(const KabiResult *result,
                                              size_t index) {
  return index < result->diagnostics.size() ? &result->diagnostics[index]
                                            : nullptr;
}

size_t kabiResultGetNumTimings(const KabiResult *result) {
  return result->timings.size();
}

const KabiTiming *kabiResultGetTiming(const KabiResult *result, size_t index) {
  return index < result->timings.size() ? &result->timings[index] : nullptr;
}

void kabiResultDestroy(KabiResult *result) { delete result; }
