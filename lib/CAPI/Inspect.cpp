//===- Inspect.cpp - Reports on code objects ------------------------------===//

#include "Options.h"
#include "kabi/Inspect/Print.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/EndianStream.h"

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

/// Lets `take` write the object that `chip` runs for each unit of `input`.
static KabiResult *
extract(KabiInput input, StringRef chip, bool allowsSeveral,
        function_ref<void(StringRef bytes, raw_ostream &os)> take) {
  MemoryBufferRef file = unwrap(input);
  auto run = [&](raw_ostream &os) -> Error {
    Expected<object::FoundObjects> found = object::findCodeObjects(file);
    if (!found)
      return found.takeError();
    auto chosen = object::readCodeObjects(*found, chip);
    if (!chosen)
      return chosen.takeError();
    SetVector<StringRef> targets, chips;
    DenseSet<size_t> units;
    for (const object::ChosenObject &each : *chosen) {
      targets.insert(each.object.getTargetId());
      chips.insert(each.object.chip);
      units.insert(each.unit);
      take(each.bytes, os);
    }
    if (units.size() < chosen->size() || (chip.empty() && chips.size() > 1))
      return createStringError("choose a chip; the file has " +
                               join(targets, ", "));
    if (units.size() > 1 && !allowsSeveral)
      return createStringError("expected one code object, but the file has " +
                               Twine(units.size()) + " units");
    return Error::success();
  };
  return makeResult([&](KabiResult &result) {
    std::string data;
    raw_string_ostream os(data);
    if (failed(result.check(run(os), file.getBufferIdentifier())))
      return failure();
    result.data = std::move(data);
    return success();
  });
}

KabiResult *kabiExtractCodeObject(KabiInput input, const char *chip) {
  return extract(input, chip, /*allowsSeveral=*/false,
                 [](StringRef bytes, raw_ostream &os) { os << bytes; });
}

KabiResult *kabiExtractCodeObjects(KabiInput input, const char *chip) {
  return extract(input, chip, /*allowsSeveral=*/true,
                 [](StringRef bytes, raw_ostream &os) {
                   support::endian::write<uint64_t>(os, bytes.size(),
                                                    endianness::little);
                   os << bytes;
                 });
}
