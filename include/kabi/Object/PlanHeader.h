//===- PlanHeader.h - A C and C++ header that packs launches ----*- C++ -*-===//

#ifndef KABI_OBJECT_PLANHEADER_H
#define KABI_OBJECT_PLANHEADER_H

#include "kabi/Runtime/Plan.h"
#include "llvm/Support/raw_ostream.h"

namespace kabi {

/// Writes the header that docs/host.md describes, for a verified plan.
/// Identifiers are formed as if each kernel's name began with `namePrefix`, so
/// that one program can hold several layouts of a kernel.
void emitHeader(const plan::Plan &plan, llvm::raw_ostream &os,
                llvm::StringRef namePrefix = "");

} // namespace kabi

#endif // KABI_OBJECT_PLANHEADER_H
