//===- FatBinary.h - The plans of a program's own code objects --*- C++ -*-===//

#ifndef KABI_LIB_HIP_HOST_FATBINARY_H
#define KABI_LIB_HIP_HOST_FATBINARY_H

#include "kabi/Runtime/Handles.h"

namespace kabi::hip {

struct ObjectPlan {
  /// Such as "gfx942" or "gfx11-generic".
  std::string processor;
  /// Null if the object has none.
  plan::Handle plan;
};

/// Reads an offload bundle that the linker has put in this program, and whose
/// sizes are therefore trusted, as HIP trusts them.
plan::Result<std::vector<ObjectPlan>> readPlans(const char *bundle);

} // namespace kabi::hip

#endif // KABI_LIB_HIP_HOST_FATBINARY_H
