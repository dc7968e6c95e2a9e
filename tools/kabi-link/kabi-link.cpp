//===- kabi-link.cpp - The device linker of a HIP build -------------------===//

#include "CompilerFlags.h"
#include "kabi/HIP/Link.h"
#include "kabi/Support/Output.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace kabi;
namespace cl = llvm::cl;

/// Clang has accepted these, but it has the host's backend too, and may be of
/// another version. It also lets the last value of a flag override the others.
static llvm::SmallVector<char *>
selectLLVMFlags(llvm::MutableArrayRef<std::string> flags) {
  llvm::SmallVector<char *> selected;
  llvm::SmallPtrSet<cl::Option *, 8> seen;
  for (std::string &flag : llvm::reverse(flags)) {
    cl::Option *option = cl::getRegisteredOptions().lookup(
        llvm::StringRef(flag).ltrim('-').split('=').first);
    if (!option)
      llvm::WithColor::warning(llvm::errs(), "kabi-link")
          << "ignoring '" << flag << "', which kabi's LLVM does not have\n";
    else if (option->getNumOccurrencesFlag() != cl::Optional ||
             seen.insert(option).second)
      selected.insert(selected.begin(), flag.data());
  }
  return selected;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  llvm::Expected<hip::LinkCommand> command =
      hip::LinkCommand::parse({argv + 1, argv + argc});
  if (!command)
    return reportError(toString(command.takeError()));

  CompilerFlags flags;
  std::vector<char *> words = {argv[0], command->output.data()};
  for (std::string &flag : command->kabiFlags)
    words.push_back(flag.data());
  llvm::append_range(words, selectLLVMFlags(command->llvmFlags));
  flags.parse(words.size(), words.data(), "Links the device code of HIP\n");

  CompilerSession session(flags);
  // A build tool has the terminal.
  session.options.progress = {};
  mlir::FailureOr<std::string> bytes =
      hip::link(*command, session.options, session.context);
  if (failed(bytes))
    session.exit(1);
  if (llvm::Error error = writeOutput(
          command->output, [&](llvm::raw_ostream &os) { os << *bytes; }))
    session.exit(reportError(toString(std::move(error))));
  session.exit(0);
}
