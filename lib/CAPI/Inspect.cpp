//===- Inspect.cpp - Reports on code objects ------------------------------===//

#include "Options.h"
#include "kabi/Inspect/Print.h"
#include "kabi/Object/PlanHeader.h"
#include "kabi/Object/PlanJSON.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::capi;
using inspect::Report;

namespace {
struct Request {
  LogicalResult read(ArrayRef<KabiOption> given);
  FailureOr<Report> createReport(KabiInput input);
  LogicalResult print(const Report &report);
  LogicalResult printPlan(const Report &report);

  KabiResult &result;
  KabiReportFormat format;
  inspect::Options options = {};
  std::string symbol = {}, headerPrefix = {};
  raw_string_ostream os{result.data};
};
} // namespace

static bool needsOnlyPlan(KabiReportFormat format) {
  return is_contained({KabiReportPlan, KabiReportHeader, KabiReportStoredPlan},
                      format);
}

LogicalResult Request::read(ArrayRef<KabiOption> given) {
  bool noDisassembly = false;
  LogicalResult outcome = readOptions(given,
                                      {{"chip", &options.chip},
                                       {"filter", &options.filter},
                                       {"no-disassembly", &noDisassembly},
                                       {"symbol", &symbol},
                                       {"header-prefix", &headerPrefix}},
                                      result);
  options.disassemble = !noDisassembly && !needsOnlyPlan(format);
  if (!symbol.empty())
    options.filter = symbol;
  return outcome;
}

FailureOr<Report> Request::createReport(KabiInput input) {
  Expected<Report> report = Report::create(unwrap(input), options);
  if (!report)
    return result.check(report.takeError(),
                        unwrap(input).getBufferIdentifier());
  return std::move(*report);
}

LogicalResult Request::printPlan(const Report &report) {
  Expected<plan::Plan> plan = report.getPlan();
  if (!plan)
    return result.check(plan.takeError(), report.getFileName());
  if (format == KabiReportHeader)
    emitHeader(*plan, os, headerPrefix);
  else if (format == KabiReportPlan)
    os << toJSON(*plan);
  else
    os << plan::encode(*plan);
  return success();
}

LogicalResult Request::print(const Report &report) {
  if (needsOnlyPlan(format))
    return printPlan(report);
  switch (format) {
  case KabiReportText:
    printText(report, os);
    break;
  case KabiReportSummary:
    printSummary(report, os);
    break;
  case KabiReportJson:
    printJson(report, os);
    break;
  case KabiReportHtml:
    printHtml(report, os);
    break;
  case KabiReportHtmlFragments:
    for (const inspect::KernelReport &kernel : report.getKernels())
      if (symbol.empty() || kernel.kernel->name == symbol)
        printHtmlFragment(kernel, os);
    break;
  default:
    return result.fail("unknown format " + Twine(int(format)));
  }
  return success();
}

KabiResult *kabiInspect(KabiInput input, KabiReportFormat format,
                        const KabiOption *options, size_t numOptions) {
  return makeResult([&](KabiResult &result) {
    Request request{result, format};
    if (failed(request.read({options, numOptions})))
      return failure();
    FailureOr<Report> report = request.createReport(input);
    return failed(report) ? failure() : request.print(*report);
  });
}

KabiResult *kabiInspectDiff(KabiInput before, KabiInput after,
                            KabiReportFormat format, const KabiOption *options,
                            size_t numOptions) {
  return makeResult([&](KabiResult &result) {
    if (format != KabiReportText && format != KabiReportHtml)
      return result.fail("a difference is shown as text or as HTML");
    Request request{result, format};
    if (failed(request.read({options, numOptions})))
      return failure();
    FailureOr<Report> older = request.createReport(before);
    FailureOr<Report> newer = request.createReport(after);
    if (failed(older) || failed(newer))
      return failure();
    if (format == KabiReportHtml)
      printHtmlDiff(*older, *newer, request.os);
    else
      printTextDiff(*older, *newer, request.os);
    return success();
  });
}

static Error extract(MemoryBufferRef file, StringRef chip, std::string &bytes) {
  Expected<object::FoundObjects> found = object::findCodeObjects(file);
  if (!found)
    return found.takeError();
  SmallVector<StringRef> targets, matches;
  for (MemoryBufferRef buffer : found->objects) {
    Expected<object::CodeObject> object = object::readCodeObject(buffer);
    if (!object)
      return object.takeError();
    targets.push_back(
        inspect::KernelReport{&*object, {}, {}, {}, {}}.getTargetId());
    if (is_contained({StringRef(), object->chip, targets.back()}, chip))
      matches.push_back(buffer.getBuffer());
  }
  if (matches.size() != 1)
    return createStringError("expected one code object" +
                             (chip.empty() ? "" : " for '" + chip.str() + "'") +
                             ", but the file has " + join(targets, ", "));
  bytes = matches[0];
  return Error::success();
}

KabiResult *kabiExtractCodeObject(KabiInput input, const char *chip) {
  return makeResult([&](KabiResult &result) {
    MemoryBufferRef file = unwrap(input);
    return result.check(extract(file, chip, result.data),
                        file.getBufferIdentifier());
  });
}
