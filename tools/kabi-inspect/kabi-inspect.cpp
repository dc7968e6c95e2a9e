//===- kabi-inspect.cpp - Show the kernel arguments of a binary -----------===//

#include "kabi/Inspect/Print.h"
#include "kabi/Support/CommandLine.h"
#include "kabi/Support/Output.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

#include <csignal>

using namespace llvm;
using namespace kabi;
using inspect::Format;

namespace {
/// The flags are members, so that several tools can share one library.
struct Tool {
  Error run();

  cl::OptionCategory category{"kabi-inspect options"};
  cl::opt<std::string> inputPath{cl::Positional, cl::Required,
                                 cl::desc("<file>"), cl::cat(category)};
  cl::opt<std::string> outputPath{"o", cl::desc("Write to this file"),
                                  cl::value_desc("file"), cl::init("-"),
                                  cl::cat(category)};
  cl::opt<std::string> oldPath{
      "diff", cl::desc("Show what changed since this older file"),
      cl::value_desc("file"), cl::cat(category)};
  cl::opt<std::string> filter{
      "filter",
      cl::desc("Keep the kernels whose mangled or demangled name "
               "contains this"),
      cl::value_desc("text"), cl::cat(category)};
  cl::opt<std::string> chip{
      "chip",
      cl::desc("Keep the code objects that run on this chip or target ID"),
      cl::value_desc("gfx942"), cl::cat(category)};
  cl::opt<std::string> headerPrefix{
      "header-prefix",
      cl::desc("Put this before each kernel's name in a header"),
      cl::value_desc("text"), cl::cat(category)};
  cl::opt<bool> noDisassembly{
      "no-disassembly",
      cl::desc("Leave out the figures that need the machine code"),
      cl::cat(category)};
  cl::list<Format> formats{
      cl::desc("Instead of each kernel's table and byte map, print:"),
      cl::values(
          clEnumValN(Format::Summary, "summary", "One line for each kernel"),
          clEnumValN(Format::Json, "json", "Everything, as JSON"),
          clEnumValN(Format::Html, "html", "A page that needs no other file"),
          clEnumValN(Format::Plan, "plan", "The launch plan, as JSON"),
          clEnumValN(Format::Header, "header",
                     "A C header that packs the arguments")),
      cl::cat(category)};
};
} // namespace

Error Tool::run() {
  if (Error error = refuseRepeatedFlags())
    return error;
  if (formats.size() > 1)
    return createStringError("choose one of --summary, --json, --html, --plan "
                             "and --header");
  SmallVector<std::unique_ptr<MemoryBuffer>> buffers;
  SmallVector<MemoryBufferRef> files;
  for (const cl::opt<std::string> *path : {&oldPath, &inputPath}) {
    if (!path->getNumOccurrences())
      continue;
    auto file = MemoryBuffer::getFileOrSTDIN(*path, /*IsText=*/false,
                                             /*RequiresNullTerminator=*/false);
    if (!file)
      return createFileError(*path, file.getError());
    files.push_back(*buffers.emplace_back(std::move(*file)));
  }
  Expected<std::string> text =
      inspect::print(files, {{filter, chip, !noDisassembly},
                             formats.empty() ? Format::Text : formats.front(),
                             /*symbol=*/"",
                             headerPrefix});
  if (!text)
    return text.takeError();
  return writeOutput(outputPath, [&](raw_ostream &os) { os << *text; });
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  // A write past the size limit is then an error like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  Tool tool;
  cl::HideUnrelatedOptions(tool.category);
  cl::ParseCommandLineOptions(
      argc, argv,
      "Shows the kernel arguments of an AMDGPU code object, a fat binary or a "
      "host file that holds them.\n");
  if (Error error = tool.run()) {
    WithColor::error(errs(), "kabi-inspect")
        << toString(std::move(error)) << '\n';
    return 1;
  }
  return 0;
}
