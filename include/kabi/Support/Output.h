//===- Output.h - Writing a tool's result -----------------------*- C++ -*-===//

#ifndef KABI_SUPPORT_OUTPUT_H
#define KABI_SUPPORT_OUTPUT_H

#include "llvm/Support/Error.h"

namespace kabi {

/// Writes what `print` prints to `path`, or to standard output for "-". A file
/// is replaced at one stroke, so that a failure leaves it as it was. Links,
/// devices and pipes stay what they are.
llvm::Error writeOutput(llvm::StringRef path,
                        llvm::function_ref<void(llvm::raw_ostream &)> print);

/// Writes a file in place. Libraries use this, since `writeOutput` leaves
/// LLVM's signal handlers installed.
llvm::Error writeScratchFile(llvm::StringRef path, llvm::StringRef bytes);

} // namespace kabi

#endif // KABI_SUPPORT_OUTPUT_H
