//===- Session.cpp - One call's use of an MLIR context --------------------===//

#include "Session.h"

#include "kabi/Target/Guard.h"
#include "kabi/Transforms/Driver.h"
#include "mlir/IR/Remarks.h"

using namespace mlir;
using namespace kabi;
using namespace kabi::capi;

Context::Context() : MLIRContext(Threading::DISABLED) {
  DialectRegistry registry;
  registerDialects(registry);
  appendDialectRegistry(registry);
  printOpOnDiagnostic(false);
}

static KabiSeverity wrap(DiagnosticSeverity severity) {
  switch (severity) {
  case DiagnosticSeverity::Warning:
    return KabiSeverityWarning;
  case DiagnosticSeverity::Remark:
    return KabiSeverityRemark;
  case DiagnosticSeverity::Note:
    return KabiSeverityNote;
  default:
    return KabiSeverityError;
  }
}

static void record(Diagnostic &diagnostic, KabiResult &result) {
  KabiSeverity severity = wrap(diagnostic.getSeverity());
  if (auto loc = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>())
    result.report(severity, diagnostic.str(), loc.getFilename(), loc.getLine(),
                  loc.getColumn());
  else
    result.report(severity, diagnostic.str());
  for (Diagnostic &note : diagnostic.getNotes())
    record(note, result);
}

namespace {
/// Takes the tree of timers in place of a printer.
struct TimingRecorder : OutputStrategy {
  explicit TimingRecorder(KabiResult &result)
      : OutputStrategy(llvm::nulls()), result(result) {}

  void printTreeEntry(unsigned indent, StringRef name, const TimeRecord &time,
                      const TimeRecord &) override {
    result.timings.push_back(
        {result.strings.save(name).data(), indent / 2, time.wall});
  }
  void printTreeEntryEnd(unsigned, bool) override {}
  void printListEntry(StringRef, const TimeRecord &, const TimeRecord &,
                      bool) override {}
  void printTime(const TimeRecord &, const TimeRecord &) override {}
  void printHeader(const TimeRecord &) override {}
  void printFooter() override {}

  KabiResult &result;
};

struct Settings {
  LogicalResult read(ArrayRef<KabiOption> given, KabiResult &result);

  TargetOptions target;
  unsigned threads = 0;
  bool remarks = false;
  bool timing = false;
};
} // namespace

LogicalResult Settings::read(ArrayRef<KabiOption> given, KabiResult &result) {
  SmallVector<NamedOption> known = getNamedOptions(target);
  known.append(
      {{"threads", &threads}, {"remarks", &remarks}, {"timing", &timing}});
  return readOptions(given, known, result);
}

static LogicalResult run(Context &context, const Settings &settings,
                         SessionWork work, KabiResult &result) {
  ScopedDiagnosticHandler handler(
      &context, [&](Diagnostic &diagnostic) { record(diagnostic, result); });
  // A pool that outlived the call would hang the child of a fork.
  GuardedThreadPool pool(llvm::hardware_concurrency(settings.threads));
  if (pool.getMaxConcurrency() > 1)
    context.setThreadPool(pool);
  if (settings.remarks) {
    remark::RemarkCategories categories;
    categories.missed = remarkCategory.str();
    (void)remark::enableOptimizationRemarks(
        context, nullptr, std::make_unique<remark::RemarkEmittingPolicyAll>(),
        categories, /*printAsEmitRemarks=*/true);
  }
  // The timer reports when it is destroyed.
  DefaultTimingManager timer;
  timer.setEnabled(settings.timing);
  timer.setOutput(std::make_unique<TimingRecorder>(result));
  TimingScope timing = timer.getRootScope();

  CompileOptions options;
  options.target = settings.target;
  options.timing = settings.timing ? &timing : nullptr;
  LogicalResult outcome = work(options, result);
  context.setRemarkEngine(nullptr);
  context.disableMultithreading();
  return outcome;
}

KabiResult *capi::runSession(Context &context, ArrayRef<KabiOption> options,
                             SessionWork work) {
  return makeResult([&](KabiResult &result) {
    Settings settings;
    return success(succeeded(settings.read(options, result)) &&
                   succeeded(run(context, settings, work, result)));
  });
}
