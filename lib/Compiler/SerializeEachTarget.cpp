//===- SerializeEachTarget.cpp - Modules with several targets -------------===//
//
// Each target gets a copy of the module, and so layouts of its own. A launch
// gives the runtime one pointer for each entry of `.args`, and no offsets, so
// it serves all copies that have the same entries.
//
//===----------------------------------------------------------------------===//

#include "Targets.h"
#include "kabi/Compiler/Pipeline.h"
#include "kabi/Conversion/SharedLaunches.h"
#include "kabi/Dialect/LaunchOperands.h"
#include "kabi/Target/Passes.h"
#include "kabi/Transforms/Driver.h"
#include "kabi/Transforms/Launch/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace kabi {
#define GEN_PASS_DEF_SERIALIZEEACHTARGETPASS
#include "kabi/Compiler/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

namespace {
/// A module with several targets, as its `gpu.binary` is made.
struct Job {
  gpu::GPUModuleOp module;
  ArrayAttr targets;
  Attribute handler;
  /// Of the copies, by target. The first has the module's own name.
  SmallVector<StringAttr> names = {};
  /// The kernels that are launched, and the highest mode that each may have.
  llvm::MapVector<StringAttr, Abi> limits = {};
};
} // namespace

static bool hasSeveralOwnTargets(gpu::GPUModuleOp module) {
  ArrayAttr targets = module.getTargetsAttr();
  return targets && targets.size() > 1 &&
         llvm::all_of(targets, llvm::IsaPred<TargetAttr>);
}

/// Returns the copies of each launched kernel.
static SmallVector<KernelCopies> findLaunched(ArrayRef<gpu::GPUModuleOp> copies,
                                              const Job &job) {
  SmallVector<KernelCopies> launched(job.limits.size());
  for (gpu::GPUModuleOp copy : copies) {
    SymbolTable symbols(copy);
    for (auto [kernels, limit] : llvm::zip_equal(launched, job.limits))
      kernels.push_back(symbols.lookup<KernelOp>(limit.first));
  }
  return launched;
}

static SmallVector<gpu::GPUModuleOp> makeCopies(const Job &job) {
  OpBuilder builder(job.module);
  auto copies = llvm::map_to_vector(job.targets, [&](Attribute target) {
    auto copy = cast<gpu::GPUModuleOp>(builder.clone(*job.module));
    copy.setTargetsAttr(builder.getArrayAttr(target));
    return copy;
  });
  for (auto [kernels, limit] :
       llvm::zip_equal(findLaunched(copies, job), job.limits))
    for (KernelOp kernel : kernels)
      if (kernel.getMode() > limit.second)
        kernel.setAbi(limit.second);
  return copies;
}

/// Takes each kernel whose copies disagree down by one mode, and returns
/// whether there was one. Whole arguments are the same for every chip.
static bool lowerLimits(ArrayRef<gpu::GPUModuleOp> copies, Job &job) {
  bool isChanged = false;
  for (auto [kernels, limit] :
       llvm::zip_equal(findLaunched(copies, job), job.limits)) {
    Abi highest = Abi::Preserve;
    for (KernelOp kernel : kernels)
      highest = std::max(highest, kernel.getMode());
    if (highest <= Abi::Reorder || takeSameOperands(kernels))
      continue;
    limit.second = highest == Abi::Pack ? Abi::Reorder : Abi::Pack;
    isChanged = true;
  }
  return isChanged;
}

static void explainLimits(const Job &job) {
  SymbolTable symbols(job.module);
  for (auto [name, limit] : job.limits)
    if (limit != Abi::Precompute)
      remarkDeclined(symbols.lookup(name), "serialize-each-target",
                     "the kernel gets no more than '" + stringifyAbi(limit) +
                         "': in a higher mode, the module's targets would "
                         "need different launches");
}

static void joinBinaries(const Job &job, SymbolTable &symbols) {
  SmallVector<Attribute> objects;
  for (StringAttr name : job.names)
    objects.push_back(symbols.lookup<gpu::BinaryOp>(name).getObjects()[0]);
  for (StringAttr name : llvm::drop_begin(job.names))
    symbols.erase(symbols.lookup(name));
  auto binary = symbols.lookup<gpu::BinaryOp>(job.names.front());
  binary.setObjectsAttr(ArrayAttr::get(binary.getContext(), objects));
  if (job.handler)
    binary.setOffloadingHandlerAttr(job.handler);
}

namespace {
struct SerializeEachTarget
    : kabi::impl::SerializeEachTargetPassBase<SerializeEachTarget> {
  SerializeEachTarget() {
    buildPipeline(raise, Stage::Raised);
    raise.addPass(createFoldArgumentsPass());
    addRewrites(rewrite);
    finish.addPass(createLowerLaunchesPass());
    finish.addPass(createSerializePass());
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    for (const OpPassManager *passes : {&raise, &rewrite, &finish})
      passes->getDependentDialects(registry);
  }

  void runOnOperation() override {
    llvm::MapVector<StringAttr, Job> jobs;
    for (auto module : getOperation().getOps<gpu::GPUModuleOp>()) {
      if (!hasSeveralOwnTargets(module))
        continue;
      jobs[module.getSymNameAttr()] = {module, module.getTargetsAttr(),
                                       getHandlerByPosition(module)};
      // Raising and folding are the same for every target.
      module.setTargetsAttr(
          ArrayAttr::get(&getContext(), module.getTargetsAttr()[0]));
    }
    if (jobs.empty())
      return markAllAnalysesPreserved();
    if (failed(runJobs(jobs)))
      signalPassFailure();
  }

  LogicalResult runJobs(llvm::MapVector<StringAttr, Job> &jobs) {
    ModuleOp host = getOperation();
    if (failed(runPipeline(raise, host)))
      return failure();
    for (LaunchOp launch : getLaunches<LaunchOp>(host))
      if (auto *job = jobs.find(launch.getKernel().getRootReference());
          job != jobs.end())
        job->second.limits[launch.getKernel().getLeafReference()] =
            Abi::Precompute;

    SymbolTable symbols(host);
    SmallVector<KernelCopies> launched;
    for (Job &job : llvm::make_second_range(jobs)) {
      FailureOr<SmallVector<gpu::GPUModuleOp>> copies = layOut(job);
      if (failed(copies))
        return failure();
      if (wantsRemarks(host))
        explainLimits(job);
      symbols.erase(job.module);
      for (gpu::GPUModuleOp copy : *copies)
        job.names.push_back(symbols.insert(copy));
      launched.append(findLaunched(*copies, job));
    }
    if (failed(lowerLaunches(host, launched)) ||
        failed(runPipeline(finish, host)))
      return failure();

    SymbolTable binaries(host);
    for (Job &job : llvm::make_second_range(jobs))
      joinBinaries(job, binaries);
    return success();
  }

  /// Returns copies of the module with layouts that its launches can share.
  FailureOr<SmallVector<gpu::GPUModuleOp>> layOut(Job &job) {
    // What is said of copies that are then dropped would be false, so remarks
    // take a round of their own.
    for (bool isTrial = true;;) {
      bool isQuiet = isTrial && wantsRemarks(job.module);
      SmallVector<gpu::GPUModuleOp> copies = makeCopies(job);
      for (gpu::GPUModuleOp copy : copies) {
        if (isQuiet)
          getKABIDialect(copy).getQuietAttrHelper().setAttr(
              copy, UnitAttr::get(&getContext()));
        if (failed(runPipeline(rewrite, copy)))
          return failure();
      }
      isTrial = lowerLimits(copies, job);
      if (!isTrial && !isQuiet)
        return copies;
      for (gpu::GPUModuleOp copy : copies)
        copy.erase();
    }
  }

  OpPassManager raise{ModuleOp::getOperationName()};
  OpPassManager rewrite{gpu::GPUModuleOp::getOperationName()};
  OpPassManager finish{ModuleOp::getOperationName()};
};
} // namespace
