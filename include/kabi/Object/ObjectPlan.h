//===- ObjectPlan.h - The launch plan of any code object --------*- C++ -*-===//

#ifndef KABI_OBJECT_OBJECTPLAN_H
#define KABI_OBJECT_OBJECTPLAN_H

#include "kabi/Object/CodeObject.h"

namespace kabi::object {

/// Decodes the plans that `object` holds, and checks them against its metadata.
/// The result is empty for an object from another compiler.
llvm::Expected<plan::Plan> readStoredPlan(const CodeObject &object);

/// Returns the plan that the metadata of `kernel` implies. Each explicit entry
/// is an argument, a pointer or plain bytes, and hidden fields outside the
/// segment are left out. Fails if the entries are pieces of other arguments or
/// cannot be packed safely.
llvm::Expected<plan::Kernel> derivePlan(const Kernel &kernel);

} // namespace kabi::object

#endif // KABI_OBJECT_OBJECTPLAN_H
