//===- Print.h - Show a report as text, JSON or HTML ------------*- C++ -*-===//
//
// The output is UTF-8, and names stay text whatever bytes they hold.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_INSPECT_PRINT_H
#define KABI_INSPECT_PRINT_H

#include "kabi/Inspect/Report.h"

namespace kabi::inspect {

/// Prints the figures, the layout table and the byte map of a kernel.
void printText(const KernelReport &kernel, llvm::raw_ostream &os);
void printText(const Report &report, llvm::raw_ostream &os);

/// Prints one line for each kernel, and the totals.
void printSummary(const Report &report, llvm::raw_ostream &os);

void printJson(const Report &report, llvm::raw_ostream &os);

/// Prints a page that needs no other file.
void printHtml(const Report &report, llvm::raw_ostream &os);

/// Prints one element that carries its own style and has no script, to embed in
/// a page or a notebook.
void printHtmlFragment(const KernelReport &kernel, llvm::raw_ostream &os);

/// These two print what changed, from the largest change. They pair kernels by
/// source name, and also by target if either report has several. A twin takes
/// the place of its kernel.
void printTextDiff(const Report &before, const Report &after,
                   llvm::raw_ostream &os);
void printHtmlDiff(const Report &before, const Report &after,
                   llvm::raw_ostream &os);

/// In the order of the C API's KabiReportFormat, which describes them.
enum class Format {
  Text,
  Summary,
  Json,
  Html,
  HtmlFragments,
  Plan,
  Header,
  StoredPlan
};

struct Request : Options {
  Format format = Format::Text;
  /// If set, the only kernel to make a fragment of.
  std::string symbol;
  std::string headerPrefix;
};

/// Returns the output for one file, or what changed between two. An error that
/// is a file's fault is an `llvm::FileError`.
llvm::Expected<std::string> print(llvm::ArrayRef<llvm::MemoryBufferRef> files,
                                  Request request);

} // namespace kabi::inspect

#endif // KABI_INSPECT_PRINT_H
