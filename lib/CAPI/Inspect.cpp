//===- Inspect.cpp - Reports on code objects ------------------------------===//

#include "Options.h"
#include "kabi/Inspect/Print.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::capi;

static_assert(KabiReportHtmlFragments == int(inspect::Format::HtmlFragments) &&
              KabiReportStoredPlan == int(inspect::Format::StoredPlan));

static KabiResult *report(ArrayRef<MemoryBufferRef> files,
                          KabiReportFormat format,
                          ArrayRef<KabiOption> options) {
  return makeResult([&](KabiResult &result) {
    if (unsigned(format) > KabiReportStoredPlan)
      return result.fail("unknown format " + Twine(int(format)));
    inspect::Request request;
    request.format = inspect::Format(format);
    bool noDisassembly = false;
    if (failed(readOptions(options,
                           {{"chip", &request.chip},
                            {"filter", &request.filter},
                            {"no-disassembly", &noDisassembly},
                            {"symbol", &request.symbol},
                            {"header-prefix", &request.headerPrefix}},
                           result)))
      return failure();
    request.disassemble = !noDisassembly;
    std::string file;
    Error error = handleErrors(print(files, request).moveInto(result.data),
                               [&](FileError &fault) {
                                 file = fault.getFileName();
                                 return fault.takeError();
                               });
    return result.check(std::move(error), file);
  });
}

KabiResult *kabiInspect(KabiInput input, KabiReportFormat format,
                        const KabiOption *options, size_t numOptions) {
  return report(unwrap(input), format, {options, numOptions});
}

KabiResult *kabiInspectDiff(KabiInput before, KabiInput after,
                            KabiReportFormat format, const KabiOption *options,
                            size_t numOptions) {
  return report({unwrap(before), unwrap(after)}, format, {options, numOptions});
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
    targets.push_back(object->getTargetId());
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
