//===- NarrowIndices.cpp - Signatures under a 32-bit index ----------------===//
//
// A signature outlives the module whose data layout sized its `index`, so it is
// made to say the width itself.
//
//===----------------------------------------------------------------------===//

#include "RaiseLaunches.h"
#include "kabi/Conversion/HostValues.h"
#include "kabi/Conversion/Passes.h"
#include "kabi/Dialect/LaunchOperands.h"
#include "kabi/Dialect/Signature.h"
#include "kabi/Dialect/TypeLayout.h"

using namespace mlir;
using namespace kabi;

static ArgumentAttr narrow(ArgumentAttr argument) {
  Builder builder(argument.getContext());
  if (argument.getByRef())
    return argument;
  Type type = argument.getType().replace(
      [&](IndexType) { return builder.getI32Type(); });
  DictionaryAttr attrs = argument.getAttrs();
  if (isa<MemRefType>(type)) {
    NamedAttrList marked(attrs);
    marked.set(index32Name, builder.getUnitAttr());
    attrs = marked.getDictionary(builder.getContext());
  }
  return ArgumentAttr::get(builder.getContext(), argument.getName(), type,
                           /*byRef=*/false, std::nullopt, attrs);
}

static void narrow(KernelOp kernel) {
  OpBuilder builder(kernel);
  kernel.setSignatureAttr(builder.getArrayAttr(llvm::map_to_vector(
      kernel.getSignature().getAsRange<ArgumentAttr>(),
      [](ArgumentAttr argument) -> Attribute { return narrow(argument); })));
  kernel.walk([&](ArgOp op) {
    Type type = op.getSource().getType();
    if (type == op.getType())
      return;
    builder.setInsertionPoint(op);
    Value value = ArgOp::create(builder, op.getLoc(), type, op.getIndex());
    op->replaceAllUsesWith(UnrealizedConversionCastOp::create(
        builder, op.getLoc(), op.getType(), value));
    op.erase();
  });
}

/// The host's `index` may be wider than that of `kernel`, which is yet to
/// change.
static void narrowOperands(LaunchOp launch, KernelOp kernel) {
  OpBuilder builder(launch);
  OpOperand *operand = launch.getKernelOperandsMutable().begin();
  for (auto argument : kernel.getSignature().getAsRange<ArgumentAttr>()) {
    if (isa<MemRefType>(operand->get().getType())) {
      ++operand;
      continue;
    }
    for (auto [wide, wanted] : llvm::zip_equal(
             getParameters(argument, 0), getParameters(narrow(argument), 0))) {
      if (wide.type != wanted.type)
        operand->set(LLVM::TruncOp::create(
            builder, launch.getLoc(), wanted.type,
            toStorage(builder, launch.getLoc(), operand->get())));
      ++operand;
    }
  }
}

LogicalResult kabi::narrowIndices(ModuleOp host) {
  SmallVector<KernelOp> kernels;
  for (auto module : host.getOps<gpu::GPUModuleOp>()) {
    unsigned width = getIndexType(module).getWidth();
    if (width == 64 || !isToBeRaised(module))
      continue;
    if (width != 32)
      return module.emitError("an index must have 32 or 64 bits, not ")
             << width;
    llvm::append_range(kernels, module.getOps<KernelOp>());
  }
  if (kernels.empty())
    return success();

  SymbolTableCollection symbols;
  DenseSet<Operation *> isNarrowed(llvm::from_range, kernels);
  SmallVector<LaunchOp> launches = getLaunches<LaunchOp>(host);
  for (LaunchOp launch : launches)
    if (auto kernel =
            symbols.lookupSymbolIn<KernelOp>(host, launch.getKernel());
        isNarrowed.contains(kernel))
      narrowOperands(launch, kernel);
  for (KernelOp kernel : kernels)
    narrow(kernel);
  // The elements of a host's memref of indices cannot be narrowed.
  return success(llvm::all_of(launches, [&](LaunchOp launch) {
    return succeeded(launch.verifySymbolUses(symbols));
  }));
}
