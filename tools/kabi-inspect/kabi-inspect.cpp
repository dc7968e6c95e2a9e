//===- kabi-inspect.cpp - Show the kernel arguments of a binary -----------===//

#include "kabi/Inspect/Print.h"
#include "kabi/Object/PlanHeader.h"
#include "kabi/Object/PlanJSON.h"
#include "kabi/Support/Output.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

#include <csignal>

using namespace llvm;
using namespace kabi;
using inspect::Report;

enum class Format { Text, Summary, Json, Html, Plan, Header };

namespace {
struct Input {
  std::unique_ptr<MemoryBuffer> file;
  Report report;
};

/// The flags are members, so that several tools can share one library.
struct Tool {
  Error run();
  Expected<Input> read(StringRef path, Format format);
  Error writePlan(const Report &report, Format format);
  Error writeDiff(const Report &report, Format format);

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
      "chip", cl::desc("Keep the code objects for this chip or target ID"),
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

static bool needsOnlyPlan(Format format) {
  return format == Format::Plan || format == Format::Header;
}

Expected<Input> Tool::read(StringRef path, Format format) {
  auto file = MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false,
                                           /*RequiresNullTerminator=*/false);
  if (!file)
    return createFileError(path, file.getError());
  Expected<Report> report = Report::create(
      **file, {filter, chip, !noDisassembly && !needsOnlyPlan(format)});
  if (!report)
    return createFileError(path, report.takeError());
  return Input{std::move(*file), std::move(*report)};
}

Error Tool::writePlan(const Report &report, Format format) {
  Expected<plan::Plan> plan = report.getPlan();
  if (!plan)
    return createFileError(inputPath, plan.takeError());
  return writeOutput(outputPath, [&](raw_ostream &os) {
    if (format == Format::Header)
      emitHeader(*plan, os, headerPrefix);
    else
      os << formatv("{0:2}\n", toJSON(*plan));
  });
}

Error Tool::writeDiff(const Report &report, Format format) {
  Expected<Input> old = read(oldPath, format);
  if (!old)
    return old.takeError();
  return writeOutput(outputPath, [&](raw_ostream &os) {
    if (format == Format::Html)
      printHtmlDiff(old->report, report, os);
    else
      printTextDiff(old->report, report, os);
  });
}

Error Tool::run() {
  if (formats.size() > 1)
    return createStringError("choose one of --summary, --json, --html, --plan "
                             "and --header");
  Format format = formats.empty() ? Format::Text : formats.front();
  bool isDiff = oldPath.getNumOccurrences();
  if (isDiff && format != Format::Text && format != Format::Html)
    return createStringError("--diff prints text, or a page with --html");

  Expected<Input> input = read(inputPath, format);
  if (!input)
    return input.takeError();
  const Report &report = input->report;
  if (isDiff)
    return writeDiff(report, format);
  if (needsOnlyPlan(format))
    return writePlan(report, format);
  return writeOutput(outputPath, [&](raw_ostream &os) {
    if (format == Format::Summary)
      printSummary(report, os);
    else if (format == Format::Json)
      printJson(report, os);
    else if (format == Format::Html)
      printHtml(report, os);
    else
      printText(report, os);
  });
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
