//===- Functions.cpp - The code of a kernel as an llvm.func ---------------===//

#include "Functions.h"

#include "kabi/Dialect/Builders.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"

using namespace mlir;
using namespace kabi;

/// Reads an implicit argument as stock code does. Emission moves the loads of
/// hidden fields, if the layouts have moved the fields.
static LogicalResult lowerImplicit(ImplicitOp op, unsigned codeObjectVersion) {
  OpBuilder builder(op);
  Location loc = op.getLoc();
  Implicit field = op.getField();
  Implicit base = isHiddenField(field)   ? Implicit::BlockPtr
                  : isPacketField(field) ? Implicit::DispatchPtr
                                         : field;
  if (base == Implicit::SegmentPtr && !op->getParentOfType<KernelOp>())
    return op.emitError("only a kernel has the segment's address");
  Value value = LLVM::CallIntrinsicOp::create(
                    builder, loc, getImplicitType(op.getContext(), base),
                    builder.getStringAttr(*getIntrinsicName(base)), {})
                    .getResult(0);
  if (base != field) {
    std::optional<unsigned> offset = getStockOffset(field, codeObjectVersion);
    if (!offset)
      return op.emitError() << "code object v" << codeObjectVersion
                            << " has no " << stringifyImplicit(field);
    auto load = LLVM::LoadOp::create(
        builder, loc, op.getType(), offsetPointer(builder, loc, value, *offset),
        getImplicitSize(field));
    load.setInvariant(true);
    value = load;
  }
  op.replaceAllUsesWith(value);
  op.erase();
  return success();
}

LogicalResult kabi::lowerImplicitOps(Operation *function, TargetAttr target) {
  return failure(function
                     ->walk([&](ImplicitOp op) -> WalkResult {
                       return lowerImplicit(op, target.getCodeObjectVersion());
                     })
                     .wasInterrupted());
}

LLVM::LLVMFuncOp kabi::moveToFunction(KernelOp kernel, StringRef name,
                                      ArrayRef<DictionaryAttr> parameterAttrs) {
  OpBuilder builder(kernel.getContext());
  auto type = LLVM::LLVMFunctionType::get(
      builder.getType<LLVM::LLVMVoidType>(),
      llvm::to_vector(kernel.front().getArgumentTypes()));
  auto function = LLVM::LLVMFuncOp::create(
      builder, kernel.getLoc(), name, type, LLVM::Linkage::External,
      /*dsoLocal=*/false, LLVM::CConv::AMDGPU_KERNEL, /*comdat=*/{},
      llvm::to_vector(kernel->getDiscardableAttrs()));
  function.setAllArgAttrs(parameterAttrs);
  function.setVisibility_(LLVM::Visibility::Protected);
  function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                    builder.getUnitAttr());

  // As upstream's lowering of gpu.func does.
  auto *rocdl = kernel.getContext()->getLoadedDialect<ROCDL::ROCDLDialect>();
  rocdl->getKernelAttrHelper().setAttr(function, builder.getUnitAttr());
  if (ArrayRef<int32_t> sizes = kernel.getRequiredGroupSize(); !sizes.empty()) {
    rocdl->getReqdWorkGroupSizeAttrHelper().setAttr(
        function, builder.getDenseI32ArrayAttr(sizes));
    int64_t total = llvm::product_of(sizes, int64_t(1));
    rocdl->getFlatWorkGroupSizeAttrHelper().setAttr(
        function, builder.getStringAttr(Twine(total) + "," + Twine(total)));
  }

  function.getBody().takeBody(kernel.getBody());
  function.walk([&](ReturnOp op) {
    builder.setInsertionPoint(op);
    LLVM::ReturnOp::create(builder, op.getLoc(), ValueRange());
    op.erase();
  });
  return function;
}
