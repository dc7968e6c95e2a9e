//===- PlanJSON.h - The JSON form of a launch plan --------------*- C++ -*-===//

#ifndef KABI_OBJECT_PLANJSON_H
#define KABI_OBJECT_PLANJSON_H

#include "kabi/Runtime/Plan.h"
#include "llvm/Support/JSON.h"

namespace kabi {

/// docs/launch-plan.md specifies the result, which owns its strings.
llvm::json::Value toJSON(const plan::Plan &plan);
llvm::json::Value toJSON(const plan::Kernel &kernel);

/// Returns a JSON string for a name from a file, which may be any bytes. What
/// is not UTF-8 becomes U+FFFD.
llvm::json::Value toJSONString(llvm::StringRef text);

} // namespace kabi

#endif // KABI_OBJECT_PLANJSON_H
