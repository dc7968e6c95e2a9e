//===- Print.cpp - From files to the output that was asked for ------------===//

#include "kabi/Inspect/Print.h"

#include "kabi/Object/PlanHeader.h"
#include "kabi/Object/PlanJSON.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace kabi;

Expected<std::string> inspect::print(ArrayRef<MemoryBufferRef> files,
                                     Request request) {
  Format format = request.format;
  bool isDiff = files.size() == 2, showsPlan = format >= Format::Plan;
  if (isDiff && format != Format::Text && format != Format::Html)
    return createStringError("a difference is shown as text or as HTML");
  request.disassemble &= !showsPlan;
  if (!request.symbol.empty())
    request.filter = request.symbol;
  std::deque<Report> reports(files.size());
  for (auto [file, report] : zip_equal(files, reports))
    if (Error error = Report::create(file, request).moveInto(report))
      return createFileError(file.getBufferIdentifier(), std::move(error));
  const Report &report = reports.back();
  plan::Plan plan;
  if (showsPlan)
    if (Error error = report.getPlan().moveInto(plan))
      return createFileError(report.getFileName(), std::move(error));

  std::string text;
  raw_string_ostream os(text);
  switch (format) {
  case Format::Text:
    isDiff ? printTextDiff(reports[0], report, os) : printText(report, os);
    break;
  case Format::Summary:
    printSummary(report, os);
    break;
  case Format::Json:
    printJson(report, os);
    break;
  case Format::Html:
    isDiff ? printHtmlDiff(reports[0], report, os) : printHtml(report, os);
    break;
  case Format::HtmlFragments:
    for (const KernelReport &kernel : report.getKernels())
      if (request.symbol.empty() || kernel.kernel->name == request.symbol)
        printHtmlFragment(kernel, os);
    break;
  case Format::Plan:
    return formatv("{0:2}\n", toJSON(plan));
  case Format::Header:
    emitHeader(plan, os, request.headerPrefix);
    break;
  case Format::StoredPlan:
    return plan::encode(plan);
  }
  return text;
}
