//===- kabi-link.cpp - The device linker of a HIP build -------------------===//

#include "CompilerFlags.h"
#include "kabi/HIP/Link.h"
#include "kabi/Support/Output.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace kabi;
namespace cl = llvm::cl;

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
  // Clang has accepted these, but it has the host's backend too, and may be of
  // another version.
  for (std::string &flag : command->llvmFlags) {
    if (cl::getRegisteredOptions().contains(
            llvm::StringRef(flag).ltrim('-').split('=').first))
      words.push_back(flag.data());
    else
      llvm::WithColor::warning(llvm::errs(), "kabi-link")
          << "ignoring '" << flag << "', which kabi's LLVM does not have\n";
  }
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
