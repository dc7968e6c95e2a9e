//===- BackendPasses.cpp - kabi's passes within the backend ---------------===//

#include "BackendPasses.h"

#include "kabi/LLVMIR/PrivateAddresses.h"
#include "llvm/Pass.h"
#include "llvm/PassInfo.h"

using namespace llvm;

namespace {
enum class Blocks { Kept, Changed };

/// Runs a rewrite, which returns whether it did anything.
struct RewritePass : FunctionPass {
  RewritePass(StringRef name, std::function<bool(Function &)> rewrite,
              Blocks blocks = Blocks::Kept)
      : FunctionPass(id), name(name), rewrite(std::move(rewrite)),
        blocks(blocks) {}
  StringRef getPassName() const override { return name; }
  void getAnalysisUsage(AnalysisUsage &usage) const override {
    if (blocks == Blocks::Kept)
      usage.setPreservesCFG();
  }
  bool runOnFunction(Function &function) override { return rewrite(function); }

  static inline char id;
  StringRef name;
  std::function<bool(Function &)> rewrite;
  Blocks blocks;
};
} // namespace

kabi::BackendPasses::BackendPasses(const TargetMachine &machine)
    : machine(machine) {
  PassManager::add(
      new RewritePass("Avoid faults of calls", [&machine](Function &function) {
        return avoidCallFaults(function, machine);
      }));
}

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
  if (name == "fix-irreducible")
    PassManager::add(new RewritePass(
        "Avoid late faults",
        [this](Function &function) {
          return avoidLateFaults(function, machine);
        },
        Blocks::Changed));
  PassManager::add(pass);
}
