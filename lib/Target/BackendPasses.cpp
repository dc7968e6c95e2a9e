//===- BackendPasses.cpp - kabi's passes within the backend ---------------===//

#include "BackendPasses.h"

#include "kabi/LLVMIR/PrivateAddresses.h"
#include "llvm/Pass.h"
#include "llvm/PassInfo.h"

using namespace llvm;

namespace {
/// Runs a rewrite that keeps the blocks, and returns whether it did anything.
struct RewritePass : FunctionPass {
  RewritePass(StringRef name, std::function<bool(Function &)> rewrite)
      : FunctionPass(id), name(name), rewrite(std::move(rewrite)) {}
  StringRef getPassName() const override { return name; }
  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.setPreservesCFG();
  }
  bool runOnFunction(Function &function) override { return rewrite(function); }

  static inline char id;
  StringRef name;
  std::function<bool(Function &)> rewrite;
};
} // namespace

void kabi::BackendPasses::add(Pass *pass) {
  const PassInfo *info = Pass::lookupPassInfo(pass->getPassID());
  StringRef name = info ? info->getPassArgument() : "";
  if (name == "slsr") {
    PassManager::add(
        new RewritePass("Hide narrow indices", [this](Function &function) {
          hiddenIndices = hideIndices(function);
          return !hiddenIndices.empty();
        }));
    PassManager::add(pass);
    PassManager::add(
        new RewritePass("Reveal narrow indices", [this](Function &) {
          return revealIndices(std::exchange(hiddenIndices, {}));
        }));
    return;
  }
  if (name == "amdgpu-promote-alloca")
    PassManager::add(new RewritePass("Wrap vector indices", wrapVectorIndices));
  // This is the last pass on IR.
  if (name == "stack-protector")
    PassManager::add(
        new RewritePass("Repair the dynamic stack", [this](Function &function) {
          return repairDynamicStack(function, machine);
        }));
  PassManager::add(pass);
}
