//===- ReportFuzzer.cpp - Fuzz the statistics and every output ------------===//

#include "kabi/Inspect/Print.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace kabi::inspect;

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  std::optional<Report> report =
      expectedToOptional(Report::create({StringRef(data, size), "input"}));
  if (!report)
    return 0;
  std::string text;
  raw_string_ostream os(text);
  printJson(*report, os);
  if (!expectedToOptional(json::parse(text)))
    __builtin_trap();
  printText(*report, os);
  printSummary(*report, os);
  printHtml(*report, os);
  printTextDiff(*report, *report, os);
  if (!json::isUTF8(text))
    __builtin_trap();
  return 0;
}
