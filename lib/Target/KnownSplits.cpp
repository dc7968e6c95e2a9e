//===- KnownSplits.cpp - How imported bitcode divides ---------------------===//

#include "kabi/Target/KnownSplits.h"

#include <mutex>

using namespace mlir;
using namespace kabi;

namespace {
struct SplitCache : DialectInterface::Base<SplitCache> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SplitCache)
  explicit SplitCache(Dialect *dialect) : Base(dialect) {}

  std::mutex mutex;
  llvm::DenseMap<StringAttr, ModuleSplit> splits;
};
} // namespace

void kabi::registerKnownSplits(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *, KABIDialect *dialect) {
    dialect->addInterfaces<SplitCache>();
  });
}

void kabi::rememberSplit(BitcodeOp op, const llvm::Module &module) {
  auto *cache = dyn_cast<SplitCache>(op->getDialect());
  if (!cache)
    return;
  ModuleSplit split(module, /*libraryNames=*/{});
  std::lock_guard<std::mutex> lock(cache->mutex);
  cache->splits.try_emplace(op.getDataAttr(), std::move(split));
}

std::optional<ModuleSplit> kabi::recallSplit(BitcodeOp op) {
  auto *cache = dyn_cast<SplitCache>(op->getDialect());
  if (!cache)
    return std::nullopt;
  std::lock_guard<std::mutex> lock(cache->mutex);
  auto found = cache->splits.find(op.getDataAttr());
  if (found == cache->splits.end())
    return std::nullopt;
  return found->second;
}
