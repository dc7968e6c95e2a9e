//===- kabi-compile.cpp - Kernels to code objects -------------------------===//

#include "CompilerFlags.h"
#include "kabi/Object/Bundle.h"
#include "kabi/Support/DiagnosticPrinter.h"
#include "kabi/Support/Output.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Process.h"

using namespace kabi;
namespace cl = llvm::cl;

static bool isObject(llvm::MemoryBufferRef input) {
  llvm::file_magic kind = llvm::identify_magic(input.getBuffer());
  return kind == llvm::file_magic::elf_relocatable ||
         kind == llvm::file_magic::elf_shared_object;
}

/// Finishes what a backend has compiled already.
static mlir::FailureOr<std::string>
finish(CompilerSession &session, llvm::MemoryBufferRef input, Output output) {
  if (output != Output::CodeObject)
    return emitError(getFileLoc(input.getBufferIdentifier(), session.context),
                     "an object can only be finished, with --emit=hsaco");
  return finishObject(input, session.context);
}

static mlir::FailureOr<std::string> fail(const llvm::Twine &message) {
  reportError(message);
  return mlir::failure();
}

static mlir::FailureOr<std::string> process(CompilerSession &session,
                                            llvm::ArrayRef<std::string> chips,
                                            Output output);

static mlir::FailureOr<std::string> bundle(CompilerSession &session,
                                           llvm::ArrayRef<std::string> chips,
                                           Output output) {
  if (output != Output::CodeObject)
    return fail("only code objects are made for several chips at once; choose "
                "one with --chip");
  std::vector<std::string> objects;
  for (const std::string &chip : chips) {
    session.options.target.chip = chip;
    mlir::FailureOr<std::string> bytes = process(session, chips, output);
    if (failed(bytes))
      return mlir::failure();
    objects.push_back(std::move(*bytes));
  }
  llvm::Expected<std::string> bytes = object::writeBundle(objects);
  return bytes ? std::move(*bytes) : fail(toString(bytes.takeError()));
}

/// Makes the output for the session's chip, which is one of `chips`. If there
/// is none, the input names them.
static mlir::FailureOr<std::string> process(CompilerSession &session,
                                            llvm::ArrayRef<std::string> chips,
                                            Output output) {
  llvm::SmallVector<llvm::MemoryBufferRef> inputs = session.getInputs();
  if (inputs.empty())
    return mlir::failure();
  if (llvm::any_of(inputs, isObject))
    return inputs.size() == 1 && chips.size() <= 1
               ? finish(session, inputs.front(), output)
               : fail("an object is finished alone, and for its own chip");

  auto read = readModules(inputs, session.context, session.options);
  if (failed(read))
    return mlir::failure();
  llvm::SmallVector<mlir::ModuleOp> modules;
  for (mlir::OwningOpRef<mlir::ModuleOp> &module : *read) {
    if (auto stated = getChipsToChooseFrom(*module);
        session.options.target.chip.empty() && !stated.empty())
      return bundle(session, stated, output);
    // The process ends without freeing what it built last.
    modules.push_back(chips.size() > 1 ? *module : module.release());
  }
  return compile(modules, session.options, output);
}

static mlir::FailureOr<std::string> rewrite(CompilerSession &session) {
  llvm::SmallVector<llvm::MemoryBufferRef> inputs = session.getInputs();
  if (inputs.empty())
    return mlir::failure();
  return rewriteBoundary(inputs.front(), session.context, session.options);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  CompilerFlags flags(/*takesSeveral=*/true);
  cl::opt<std::string> outputFlag(
      "o", cl::desc("Output file, or - for standard output"),
      cl::value_desc("file"), cl::cat(flags.category));
  cl::opt<Output> emit(
      "emit", cl::desc("What to write"), cl::init(Output::CodeObject),
      cl::values(clEnumValN(Output::CodeObject, "hsaco",
                            "A code object (the default)"),
                 clEnumValN(Output::Assembly, "asm", "Assembly"),
                 clEnumValN(Output::LLVMIR, "llvm",
                            "Lowered LLVM IR, for another backend"),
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
  flags.parse(argc, argv,
              R"(Compiles MLIR, LLVM IR, HIP or OpenCL kernels for AMD GPUs

  All inputs go into one code object. With several --chip flags, the output is
  a bundle with one for each. Arguments after -- go to clang.
)");

  if (boundary && emit.getNumOccurrences())
    return reportError(
        "--rewrite-boundary writes LLVM IR, and takes no --emit");
  if (boundary && (flags.inputs.size() > 1 || flags.chips.size() > 1))
    return reportError("--rewrite-boundary takes one input and one chip");

  Output output = boundary ? Output::LLVMIR : emit;
  std::string outputPath = outputFlag.empty() ? "-" : outputFlag.getValue();
  if (output == Output::CodeObject && outputFlag.empty() &&
      llvm::sys::Process::StandardOutIsDisplayed())
    return reportError("a code object is binary; name a file with -o");

  CompilerSession session(flags);
  registerUpstreamDialects(session.context);
  mlir::FailureOr<std::string> bytes =
      boundary                 ? rewrite(session)
      : flags.chips.size() > 1 ? bundle(session, flags.chips, output)
                               : process(session, flags.chips, output);
  session.clearProgress();
  if (failed(bytes))
    session.exit(1);
  if (llvm::Error error =
          writeOutput(outputPath, [&](llvm::raw_ostream &os) { os << *bytes; }))
    session.exit(reportError(toString(std::move(error))));
  session.exit(0);
}
