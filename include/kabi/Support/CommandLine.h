//===- CommandLine.h - What every tool asks of its flags --------*- C++ -*-===//

#ifndef KABI_SUPPORT_COMMANDLINE_H
#define KABI_SUPPORT_COMMANDLINE_H

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"

namespace kabi {

/// Fails if a flag that holds one value was given several, of which LLVM would
/// keep the last in silence.
inline llvm::Error refuseRepeatedFlags() {
  for (auto &[name, flag] : llvm::cl::getRegisteredOptions())
    if (flag->getNumOccurrences() > 1 &&
        flag->getNumOccurrencesFlag() == llvm::cl::Optional)
      return llvm::createStringError((name.size() == 1 ? "-" : "--") + name +
                                     " is given more than once");
  return llvm::Error::success();
}

} // namespace kabi

#endif // KABI_SUPPORT_COMMANDLINE_H
