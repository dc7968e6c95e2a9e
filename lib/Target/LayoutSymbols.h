//===- LayoutSymbols.h - Kernel names that tell layouts apart ---*- C++ -*-===//
//
// A generated header has a layout built in, and meets the code object only in
// the name that it gives to the runtime. So each kernel whose layout kabi chose
// is also exported under a name that holds a digest of that layout.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_LIB_TARGET_LAYOUTSYMBOLS_H
#define KABI_LIB_TARGET_LAYOUTSYMBOLS_H

#include "kabi/Runtime/Plan.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace kabi {

/// Returns the second name of `kernel`. One in `preserve` has none: it exports
/// what the stock kernel does, and its signature decides its layout.
std::string getLayoutSymbol(plan::Kernel kernel);

/// Adds the plan's second names to the metadata, and to the relocatable objects
/// that define their kernels.
void addLayoutSymbols(const plan::Plan &plan, std::string &metadata,
                      llvm::MutableArrayRef<std::string> objects);

/// Prints the directives that define the same symbols.
void printLayoutSymbols(const plan::Plan &plan, llvm::raw_ostream &os);

} // namespace kabi

#endif // KABI_LIB_TARGET_LAYOUTSYMBOLS_H
