//===- LayoutSymbols.cpp - Kernel names that tell layouts apart -----------===//

#include "LayoutSymbols.h"

#include "Notes.h"
#include "kabi/Object/CodeObject.h"
#include "llvm/BinaryFormat/MsgPackDocument.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace kabi;

std::string kabi::getLayoutSymbol(plan::Kernel kernel) {
  if (kernel.abi == plan::Abi::Preserve)
    return "";
  // Packing does not depend on this, so chips that differ in it share a header.
  kernel.preloadDwords = 0;
  std::string facts = plan::encode({{kernel}}) + char(kernel.needsWholeGroups);
  return formatv("{0}{1}.{2:x-16}", kabi::object::layoutSymbolPrefix,
                 kernel.symbol, xxh3_64bits(facts));
}

/// HIP looks for a function of a kernel's name, and HSA for its descriptor.
static SymbolAliases getAliases(const plan::Plan &plan) {
  SymbolAliases aliases;
  for (const plan::Kernel &kernel : plan.kernels)
    if (!kernel.layoutSymbol.empty())
      for (const char *suffix : {"", ".kd"})
        aliases.try_emplace(kernel.symbol + suffix,
                            kernel.layoutSymbol + suffix);
  return aliases;
}

static msgpack::MapDocNode copyMap(msgpack::DocNode original) {
  msgpack::MapDocNode copy = original.getDocument()->getMapNode();
  for (auto [key, value] : original.getMap())
    copy[key] = value;
  return copy;
}

/// The plan does not list the second name, so to a reader its parameters are
/// just the slots, and not pieces of other arguments.
static msgpack::DocNode copyEntry(msgpack::DocNode kernel, StringRef name) {
  msgpack::Document &document = *kernel.getDocument();
  msgpack::ArrayDocNode arguments = document.getArrayNode();
  for (msgpack::DocNode original : kernel.getMap()[".args"].getArray()) {
    msgpack::MapDocNode argument = copyMap(original);
    for (StringRef key :
         {".original_arg_index", ".original_arg_offset", ".kabi.extension"})
      argument.erase(document.getNode(key));
    arguments.push_back(argument);
  }
  msgpack::MapDocNode entry = copyMap(kernel);
  entry[".name"] = name;
  entry[".args"] = arguments;
  return entry;
}

void kabi::addLayoutSymbols(const plan::Plan &plan, std::string &metadata,
                            MutableArrayRef<std::string> objects) {
  SymbolAliases aliases = getAliases(plan);
  if (aliases.empty())
    return;
  for (std::string &object : objects)
    addAliases(object, aliases);

  // The document points into the bytes that it has read.
  std::string original = std::exchange(metadata, {});
  msgpack::Document document;
  document.readFromBlob(original, /*Multi=*/false);
  auto &kernels = document.getRoot().getMap()["amdhsa.kernels"].getArray();
  for (size_t i = 0, count = kernels.size(); i < count; ++i) {
    auto alias = aliases.find(kernels[i].getMap()[".name"].getString());
    if (alias != aliases.end())
      kernels.push_back(copyEntry(kernels[i], alias->second));
  }
  document.writeToBlob(metadata);
}

void kabi::printLayoutSymbols(const plan::Plan &plan, raw_ostream &os) {
  // The backend's own directives do not quote a kernel's name either.
  for (const auto &[symbol, alias] : getAliases(plan))
    os << formatv("\t.globl\t{0}\n\t.protected\t{0}\n\t.set {0}, {1}\n", alias,
                  symbol);
}
