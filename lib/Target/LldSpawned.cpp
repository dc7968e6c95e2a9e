//===- LldSpawned.cpp - lld as a child process ----------------------------===//

#include "kabi/Target/Lld.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace llvm;

Error kabi::runLld(ArrayRef<std::string> arguments, StringRef scratchFolder) {
  SmallVector<StringRef> argv = {KABI_LLD_PATH};
  argv.append(arguments.begin(), arguments.end());
  std::string log = (scratchFolder + "/log").str(), message;
  std::optional<StringRef> redirects[] = {"", log, log};
  if (!sys::ExecuteAndWait(argv.front(), argv, std::nullopt, redirects, 0, 0,
                           &message))
    return Error::success();
  auto output = MemoryBuffer::getFile(log);
  return createStringError(output ? message + (*output)->getBuffer() : message);
}
