//===- Session.cpp - One call's use of an MLIR context --------------------===//

#include "Session.h"

using namespace mlir;
using namespace kabi;
using namespace kabi::capi;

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
} // namespace

KabiResult *capi::runSession(Context &context, ArrayRef<KabiOption> options,
                             SessionWork work) {
  return makeResult([&](KabiResult &result) {
    SessionOptions given;
    if (failed(readOptions(options, given.getNamed(), result)))
      return failure();
    ScopedDiagnosticHandler handler(
        &context, [&](Diagnostic &diagnostic) { record(diagnostic, result); });
    Session session(context, given, std::make_unique<TimingRecorder>(result));
    return work(session.options, result);
  });
}
