//===- LldInProcess.cpp - lld as a library --------------------------------===//

#include "kabi/Target/Lld.h"

#include "lld/Common/Driver.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/raw_ostream.h"

#include <mutex>

#include "UnusedBackends.inc"

LLD_HAS_DRIVER(elf)

llvm::Error kabi::runLld(llvm::ArrayRef<std::string> arguments,
                         llvm::StringRef) {
  llvm::SmallVector<const char *> argv = {"ld.lld"};
  for (const std::string &argument : arguments)
    argv.push_back(argument.c_str());
  std::string output;
  llvm::raw_string_ostream stream(output);

  static std::mutex mutex; // lld keeps global state.
  std::lock_guard<std::mutex> lock(mutex);
  if (lld::lldMain(argv, stream, stream, {{lld::Gnu, &lld::elf::link}}).retCode)
    return llvm::createStringError(output);
  return llvm::Error::success();
}
