//===- Outline.cpp - Parting kernels from their bodies --------------------===//
//
// A body gets the parameters that it would have had as LLVM IR, so that the
// optimiser finds the same in it whichever way it came.
//
//===----------------------------------------------------------------------===//

#include "Functions.h"
#include "kabi/Conversion/Passes.h"
#include "kabi/Dialect/Signature.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Transforms/Analysis/Accesses.h"
#include "kabi/Transforms/Driver.h"
#include "kabi/Transforms/Patterns.h"
#include "mlir/IR/Threading.h"

#include <map>

using namespace mlir;
using namespace kabi;
using LLVM::LLVMDialect;

/// Says that an aggregate lies in the segment, as `passAggregatesByRef` does.
static void readThroughSpan(ReadOp read) {
  if (!isa<LLVM::LLVMStructType, LLVM::LLVMArrayType>(read.getType()))
    return;
  OpBuilder builder(read);
  uint32_t begin = read.getOffset();
  Value span = SpanOp::create(
      builder, read.getLoc(),
      builder.getType<LLVM::LLVMPointerType>(ConstantSpace), read.getIndex(),
      begin, begin + getTypeLayout(read.getType()).size);
  read->replaceAllUsesWith(LLVM::LoadOp::create(
      builder, read.getLoc(), read.getType(), span,
      llvm::MinAlign(read.getSource().getByteAlignment(), begin)));
  read.erase();
}

static DictionaryAttr getParameterAttrs(Operation *op, ReadOp read) {
  Builder builder(op);
  NamedAttrList attrs;
  if (auto span = dyn_cast<SpanOp>(op)) {
    attrs.set(LLVMDialect::getByRefAttrName(),
              TypeAttr::get(LLVM::LLVMArrayType::get(
                  builder.getI8Type(), span.getEnd() - span.getBegin())));
    attrs.set(LLVMDialect::getAlignAttrName(),
              builder.getI64IntegerAttr(llvm::MinAlign(
                  span.getSource().getByteAlignment(), span.getBegin())));
  } else if (read) {
    for (NamedAttribute attribute : NamedAttrList(read.getSource().getAttrs()))
      if (attribute.getName().strref().starts_with("llvm."))
        attrs.push_back(attribute);
  }
  return attrs.getDictionary(builder.getContext());
}

/// Debug information describes the body, and only one function may have it.
static Location getPlainLoc(Location loc) {
  auto fused = dyn_cast<FusedLoc>(loc);
  return fused && fused.getMetadata()
             ? FusedLoc::get(loc.getContext(), fused.getLocations())
             : loc;
}

static LLVM::LLVMFuncOp outlineBody(KernelOp kernel) {
  kernel.walk(readThroughSpan);
  // Equal reads share a parameter, and parameters are in the source's order.
  using Key = std::tuple<std::optional<Implicit>, unsigned, uint32_t, uint32_t>;
  std::map<Key, SmallVector<Operation *, 1>> groups;
  kernel.walk([&](Operation *op) {
    if (std::optional<Access> access = getAccess(op))
      groups[{access->field, access->argument, access->offset, access->size}]
          .push_back(op);
  });

  SmallVector<Value> operands;
  for (auto &[key, ops] : groups) {
    size_t first = operands.size();
    for (Operation *op : ops) {
      size_t index = first;
      while (index < operands.size() &&
             !OperationEquivalence::isEquivalentTo(
                 op, operands[index].getDefiningOp(),
                 OperationEquivalence::IgnoreLocations))
        ++index;
      if (index < operands.size()) {
        op->replaceAllUsesWith(ValueRange(kernel.front().getArgument(index)));
        op->erase();
        continue;
      }
      operands.push_back(op->getResult(0));
      operands.back().replaceAllUsesWith(
          kernel.front().addArgument(operands.back().getType(), op->getLoc()));
    }
  }

  SmallVector<DictionaryAttr> attrs;
  auto reads = std::make_unique<Block>();
  for (auto [value, read] : llvm::zip_equal(operands, getSoleReads(operands))) {
    Operation *op = value.getDefiningOp();
    attrs.push_back(getParameterAttrs(op, read));
    op->moveBefore(reads.get(), reads->end());
    op->setLoc(getPlainLoc(op->getLoc()));
  }

  LLVM::LLVMFuncOp function =
      moveToFunction(kernel, kernel.getSymName(), attrs);
  kernel->setLoc(getPlainLoc(kernel.getLoc()));
  kernel.getBody().push_back(reads.release());
  auto builder = OpBuilder::atBlockEnd(&kernel.front());
  BodyOp::create(builder, kernel.getLoc(), kernel.getSymName(), "none",
                 operands);
  ReturnOp::create(builder, kernel.getLoc());
  return function;
}

OwningOpRef<gpu::GPUModuleOp> kabi::outlineBodies(gpu::GPUModuleOp module) {
  RewritePatternSet patterns(module.getContext());
  populateExpandAccessPatterns(patterns);
  populatePlaceImplicitPatterns(patterns, module);
  if (failed(applyToFunctions(module, std::move(patterns))))
    return nullptr;

  auto ops = llvm::to_vector(llvm::make_pointer_range(module.getOps()));
  auto lower = [&](Operation *&op) {
    // Hidden fields become parameters, so that each can be placed on its own.
    WalkResult result = op->walk([&](ImplicitOp read) -> WalkResult {
      return isa<KernelOp>(op) && isHiddenField(read.getField())
                 ? success()
                 : lowerImplicitOps(read, getTarget(module));
    });
    if (auto kernel = dyn_cast<KernelOp>(op))
      op = outlineBody(kernel);
    return failure(result.wasInterrupted());
  };
  LogicalResult result =
      failableParallelForEach(module.getContext(), ops, lower);

  OwningOpRef<gpu::GPUModuleOp> bodies = module.cloneWithoutRegions();
  Block &block = bodies->getBodyRegion().emplaceBlock();
  for (Operation *op : ops) {
    if (failed(result) && op->getBlock())
      continue;
    op->remove();
    block.push_back(op);
  }
  module->removeAttr(LLVMDialect::getModuleLevelAsmAttrName());
  return failed(result) ? nullptr : std::move(bodies);
}
