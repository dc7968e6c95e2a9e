//===- Lld.cpp - libkabi's linker, lent to kabi's own tools ---------------===//

#include "Lld.h"

#include "kabi/Target/Lld.h"

void kabiPrivateRunLld(const char *const *arguments, size_t count,
                       void (*report)(const char *, void *), void *state) {
  std::vector<std::string> strings(arguments, arguments + count);
  if (llvm::Error error = kabi::runLld(strings, /*scratchFolder=*/""))
    report(toString(std::move(error)).c_str(), state);
}
