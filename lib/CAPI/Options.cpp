//===- Options.cpp - From a call's options to variables -------------------===//

#include "Options.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;
using namespace kabi;

// Each of these returns what it expected, if `text` is something else.

static std::string store(StringRef text, bool *storage) {
  *storage = text == "true";
  return *storage || text == "false" ? "" : "true or false";
}

template <typename Integer>
static std::string store(StringRef text, Integer *storage) {
  using Limits = std::numeric_limits<Integer>;
  return to_integer(text, *storage, 10)
             ? ""
             : "an integer from " + std::to_string(Limits::min()) + " to " +
                   std::to_string(Limits::max());
}

static std::string store(StringRef text, std::string *storage) {
  *storage = text;
  return "";
}

static std::string store(StringRef text,
                         SmallVectorImpl<std::string> *storage) {
  storage->emplace_back(text);
  return "";
}

template <typename T>
static std::string store(StringRef text, Given<T> *storage) {
  T value = {};
  std::string expected = store(text, &value);
  *storage = value;
  return expected;
}

LogicalResult capi::readOptions(ArrayRef<KabiOption> given,
                                ArrayRef<NamedOption> known,
                                KabiResult &result) {
  auto names =
      map_range(known, [](const NamedOption &option) { return option.name; });
  StringSet<> seen;
  for (const KabiOption &option : given) {
    StringRef name = option.name, value = option.value;
    auto found = find(names, name);
    if (found == names.end())
      return result.fail("unknown option '" + name + "'; the options are " +
                         join(names, ", "));
    if (!seen.insert(name).second &&
        !std::holds_alternative<SmallVectorImpl<std::string> *>(
            found.getCurrent()->storage))
      return result.fail("option '" + name + "' is given twice");
    std::string expected =
        std::visit([&](auto *storage) { return store(value, storage); },
                   found.getCurrent()->storage);
    if (!expected.empty())
      return result.fail("option '" + name + "' must be " + expected +
                         ", not '" + value + "'");
  }
  return success();
}
