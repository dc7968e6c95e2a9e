//===- ConvertToLLVM.cpp - Kernels to machine functions -------------------===//

#include "Functions.h"
#include "MachineArguments.h"
#include "kabi/Conversion/Passes.h"
#include "kabi/Dialect/Builders.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Transforms/Analysis/Uses.h"
#include "kabi/Transforms/Driver.h"
#include "kabi/Transforms/Patterns.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/IR/Threading.h"

namespace kabi {
#define GEN_PASS_DEF_CONVERTTOLLVMPASS
#include "kabi/Conversion/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

/// A layout may be written by hand, or be older than the body.
static LogicalResult checkLayoutServes(KernelOp kernel, TargetAttr target,
                                       KernelUses uses) {
  LayoutAttr layout = kernel.getLayoutAttr();
  if (!layout)
    return kernel.emitOpError("has no layout; run kabi-assign-layout first");
  unsigned budget = getPreloadBudget(target.getChipInfo(), uses.all());
  if (layout.getPreloadDwords() > budget)
    return kernel.emitOpError() << "preloads " << layout.getPreloadDwords()
                                << " dwords, but has registers for " << budget;
  Uses inBlock = Uses::None;
  for (SlotAttr slot : layout.getSlots())
    if (slot.getField() &&
        slot.getOffset() >= layout.getBlock().value_or(UINT_MAX))
      inBlock |= toUses(*slot.getField());
  for (Implicit field : getHiddenFields(uses.callees & ~inBlock))
    return kernel.emitOpError()
           << "calls a function that reads " << stringifyImplicit(field)
           << ", which is not in the layout's block";
  return success();
}

static FailureOr<SmallVector<PlacedAccess>> placeAccesses(KernelOp kernel) {
  SlotMap slots(kernel.getLayoutAttr(), kernel.getSignature());
  SmallVector<PlacedAccess> placed;
  WalkResult result = kernel.walk([&](Operation *op) -> WalkResult {
    if (isa<Log2Op, ReciprocalOp, GuardOp>(op))
      return op->emitOpError("needs the 'precompute' ABI, and operands that "
                             "depend on arguments alone");
    std::optional<Access> access = getAccess(op);
    if (!access)
      return success();
    std::optional<SlotMap::Place> place = slots.locate(*access);
    if (!place)
      return op->emitOpError("reads bytes for which the layout has no slot");
    placed.push_back({*access, *place});
    return success();
  });
  if (result.wasInterrupted())
    return failure();
  return placed;
}

static Value lowerAccess(OpBuilder &builder, const PlacedAccess &access,
                         MachineArguments &arguments) {
  Location loc = access.op->getLoc();
  uint32_t offset = access.getSegmentOffset();
  if (access.isSpan())
    return arguments.getAddress(loc, offset);
  if (!access.extension || access.isExtendedByHost)
    return arguments.read(loc, offset, access.op->getResult(0).getType());
  Type narrow =
      getTypeLayout(cast<ExtendedOp>(access.op).getSource().getType()).storage;
  return resizeInteger(builder, loc, arguments.read(loc, offset, narrow), 32,
                       *access.extension);
}

/// Tells the backend what the layout has left to it, in its string attributes.
static void setBackendAttributes(KernelOp kernel, KernelUses uses) {
  LayoutAttr layout = kernel.getLayoutAttr();
  // Without a block, hidden fields are plain arguments to the backend.
  setAbsenceAttributes(kernel,
                       layout.getBlock()
                           ? uses.all()
                           : uses.all() & ~(hiddenFieldUses | stockBlockUses));
  uint32_t blockBytes =
      layout.getSize() - layout.getBlock().value_or(layout.getSize());
  setPassthrough(kernel, implicitBytesName, std::to_string(blockBytes));
  if (kernel.keepsLoadedPointersFlat())
    setPassthrough(kernel, keepFlatName, "");
}

/// What LLVM inferred of the arguments of an imported kernel holds for its body
/// alone, and not for code that has been put around that.
static void forgetInferredFacts(KernelOp kernel) {
  using LLVM::LLVMDialect;
  kernel.setSignatureAttr(cast<ArrayAttr>(
      kernel.getSignature().replace([](ArgumentAttr argument) -> Attribute {
        NamedAttrList attrs(argument.getAttrs());
        for (StringRef name : {LLVMDialect::getReadnoneAttrName(),
                               LLVMDialect::getReadonlyAttrName(),
                               LLVMDialect::getWriteOnlyAttrName()})
          attrs.erase(name);
        return argument.withAttrs(attrs);
      })));
}

/// Returns the function, not yet in a module, that takes the body of `kernel`.
static FailureOr<LLVM::LLVMFuncOp>
lowerKernel(KernelOp kernel, TargetAttr target, KernelUses uses) {
  if (failed(checkLayoutServes(kernel, target, uses)))
    return failure();
  FailureOr<SmallVector<PlacedAccess>> accesses = placeAccesses(kernel);
  if (failed(accesses))
    return failure();

  if (BodyOp body = BodyOp::find(kernel); body && !body.isAlone())
    forgetInferredFacts(kernel);

  OpBuilder builder(kernel.getContext());
  MachineArguments arguments(kernel, *accesses, builder);
  for (const PlacedAccess &access : *accesses) {
    builder.setInsertionPoint(access.op);
    access.op->getResult(0).replaceAllUsesWith(
        lowerAccess(builder, access, arguments));
    access.op->erase();
  }
  if (failed(lowerImplicitOps(kernel, target)))
    return failure();
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(kernel.front())))
    if (isOpTriviallyDead(&op))
      op.erase();
  setBackendAttributes(kernel, uses);

  LayoutAttr layout = kernel.getLayoutAttr();
  LLVM::LLVMFuncOp function =
      moveToFunction(kernel, kernel.getExportedName(layout.getAbi()),
                     arguments.getAttributes());
  getKABIDialect(kernel).getAbiAttrHelper().setAttr(
      function,
      KernelAbiAttr::get(builder.getContext(), kernel.getSymNameAttr(),
                         kernel.getSignature(), layout));
  return function;
}

namespace {
struct ConvertToLLVM : kabi::impl::ConvertToLLVMPassBase<ConvertToLLVM> {
  void runOnOperation() override {
    if (getTarget(getOperation()) && failed(run(getOperation())))
      signalPassFailure();
  }

  LogicalResult run(gpu::GPUModuleOp module) {
    TargetAttr target = getTarget(module);
    if (failed(expandAccesses(module)))
      return failure();
    UseAnalysis analysis(module);
    auto kernels = llvm::to_vector(module.getOps<KernelOp>());
    SmallVector<KernelUses> uses = analysis.get(kernels);

    SmallVector<OwningOpRef<LLVM::LLVMFuncOp>> functions(kernels.size());
    auto lower = [&](size_t i) {
      FailureOr<LLVM::LLVMFuncOp> function =
          lowerKernel(kernels[i], target, uses[i]);
      if (succeeded(function))
        functions[i] = *function;
      return LogicalResult(function);
    };
    if (failed(
            failableParallelForEachN(&getContext(), 0, kernels.size(), lower)))
      return failure();

    for (auto [kernel, function] : llvm::zip_equal(kernels, functions)) {
      StringAttr name = function->getSymNameAttr();
      if (name != kernel.getSymNameAttr() && analysis.getSymbols().lookup(name))
        return kernel.emitError()
               << "the kernel's exported name, " << name << ", is taken";
    }
    for (auto [kernel, function] : llvm::zip_equal(kernels, functions)) {
      OpBuilder(kernel).insert(function.release());
      kernel.erase();
    }
    return lowerImplicitOps(module, target);
  }
};
} // namespace
