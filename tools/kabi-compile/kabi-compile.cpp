//===- kabi-compile.cpp - Kernels to code objects -------------------------===//

#include "CompilerFlags.h"
#include "kabi/Support/Output.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Process.h"

using namespace kabi;
namespace cl = llvm::cl;

/// Compiles the input, or finishes it if a backend has compiled it already.
/// Without an `output`, only its boundary is rewritten.
static mlir::FailureOr<std::string> process(CompilerSession &session,
                                            std::optional<Output> output) {
  const llvm::MemoryBuffer *input = session.getInput();
  if (!input)
    return mlir::failure();
  if (!output)
    return rewriteBoundary(*input, session.context, session.options);
  llvm::file_magic kind = llvm::identify_magic(input->getBuffer());
  if (kind != llvm::file_magic::elf_relocatable &&
      kind != llvm::file_magic::elf_shared_object) {
    mlir::OwningOpRef<mlir::ModuleOp> module = session.readInput();
    // The process ends without freeing what it built.
    return module ? compile(module.release(), session.options, *output)
                  : mlir::FailureOr<std::string>();
  }
  if (output != Output::CodeObject)
    return emitError(mlir::FileLineColLoc::get(
                         &session.context, input->getBufferIdentifier(), 0, 0),
                     "an object can only be finished, with --emit=hsaco");
  return finishObject(*input, session.context);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  CompilerFlags flags;
  cl::opt<std::string> outputFlag(
      "o", cl::desc("Output file, or - for standard output"),
      cl::value_desc("file"), cl::cat(flags.category));
  cl::opt<Output> emit(
      "emit", cl::desc("What to write"), cl::init(Output::CodeObject),
      cl::values(clEnumValN(Output::CodeObject, "hsaco",
                            "A code object (the default)"),
                 clEnumValN(Output::Assembly, "asm", "Assembly"),
                 clEnumValN(Output::LLVMIR, "llvm",
                            "Optimised LLVM IR, for another backend"),
                 clEnumValN(Output::LoweredMlir, "mlir",
                            "The LLVM and ROCDL dialects"),
                 clEnumValN(Output::LaidOutMlir, "kabi",
                            "The kabi dialect, with layouts"),
                 clEnumValN(Output::RaisedMlir, "raised",
                            "The kabi dialect, before any rewrite"),
                 clEnumValN(Output::Plan, "plan", "The launch plan as JSON"),
                 clEnumValN(Output::Header, "header",
                            "A C and C++ header that packs launches")),
      cl::cat(flags.category));
  cl::opt<bool> boundary(
      "rewrite-boundary",
      cl::desc(
          "Change only the kernels' boundaries, in optimised IR of LLVM 22 "
          "or later, for its own backend to compile"),
      cl::cat(flags.category));
  flags.parse(argc, argv, "Compiles MLIR or LLVM IR kernels for AMD GPUs\n");

  if (boundary && emit.getNumOccurrences())
    return reportError(
        "--rewrite-boundary writes LLVM IR, and takes no --emit");

  // lld resets the flags when it runs.
  std::optional<Output> output;
  if (!boundary)
    output = emit;
  std::string outputPath = outputFlag.empty() ? "-" : outputFlag.getValue();
  if (output == Output::CodeObject && outputFlag.empty() &&
      llvm::sys::Process::StandardOutIsDisplayed())
    return reportError("a code object is binary; name a file with -o");

  CompilerSession session(flags);
  mlir::FailureOr<std::string> bytes = process(session, output);
  session.clearProgress();
  if (failed(bytes))
    session.exit(1);
  if (llvm::Error error =
          writeOutput(outputPath, [&](llvm::raw_ostream &os) { os << *bytes; }))
    session.exit(reportError(toString(std::move(error))));
  session.exit(0);
}
