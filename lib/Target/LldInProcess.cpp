//===- LldInProcess.cpp - lld as a library --------------------------------===//

#include "kabi/Target/Lld.h"

#include "lld/Common/Driver.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/FileOutputBuffer.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/raw_ostream.h"

#include <mutex>

#include "UnusedBackends.inc"

LLD_HAS_DRIVER(elf)

// lld writes through a temporary file, and to remove that on a signal, LLVM
// takes over a dozen signals for good. No option prevents it, so the linker's
// `--wrap` sends `FileOutputBuffer::create` here.
using CreateBuffer = decltype(llvm::FileOutputBuffer::create);
// NOLINTBEGIN(misc-use-internal-linkage)
CreateBuffer createBuffer asm("__real_" KABI_CREATE_BUFFER);
CreateBuffer createBufferInMemory asm("__wrap_" KABI_CREATE_BUFFER);
// lld also resets LLVM's options, which other threads read as they compile.
void resetOptions() asm("__real_" KABI_RESET_OPTIONS);
void resetOptionsUnlessLinking() asm("__wrap_" KABI_RESET_OPTIONS);
// NOLINTEND(misc-use-internal-linkage)

llvm::Expected<std::unique_ptr<llvm::FileOutputBuffer>>
createBufferInMemory(llvm::StringRef path, size_t size, unsigned flags) {
  // This flag maps anonymous memory, not the file.
  return createBuffer(path, size, flags | llvm::FileOutputBuffer::F_mmap);
}

static thread_local bool isLinking = false;

void resetOptionsUnlessLinking() {
  if (!isLinking)
    resetOptions();
}

llvm::Error kabi::runLld(llvm::ArrayRef<std::string> arguments,
                         llvm::StringRef) {
  llvm::SmallVector<const char *> argv = {"ld.lld"};
  for (const std::string &argument : arguments)
    argv.push_back(argument.c_str());
  std::string output;
  llvm::raw_string_ostream stream(output);

  static std::mutex mutex; // lld keeps global state.
  std::lock_guard<std::mutex> lock(mutex);
  static bool canRun = true;
  if (!canRun)
    return llvm::createStringError(
        "the linker has crashed in this process, and cannot run again");
  llvm::SaveAndRestore linking(isLinking, true);
  llvm::SaveAndRestore threads(llvm::parallel::strategy);
  lld::Result result =
      lld::lldMain(argv, stream, stream, {{lld::Gnu, &lld::elf::link}});
  // A fatal error, as for a broken object, has status 1 and only leaks.
  canRun = result.canRunAgain || result.retCode == 1;
  return result.retCode ? llvm::createStringError(output)
                        : llvm::Error::success();
}
