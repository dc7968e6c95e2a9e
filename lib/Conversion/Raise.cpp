//===- Raise.cpp - From functions to kabi kernels -------------------------===//

#include "Functions.h"
#include "RaiseLaunches.h"
#include "kabi/Conversion/Passes.h"
#include "kabi/Dialect/Builders.h"
#include "kabi/Dialect/TypeLayout.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace kabi {
#define GEN_PASS_DEF_RAISEPASS
#include "kabi/Conversion/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;
using LLVM::LLVMDialect;
using ROCDL::ROCDLDialect;

static bool hasKernelConvention(Operation *op) {
  auto function = dyn_cast<LLVM::LLVMFuncOp>(op);
  return function && function.getCConv() == LLVM::CConv::AMDGPU_KERNEL;
}

static bool hasKernelMark(Operation *op) {
  return op->hasAttr(gpu::GPUDialect::getKernelFuncAttrName()) ||
         op->hasAttr(ROCDLDialect::KernelAttrHelper::getNameStr());
}

bool kabi::isSourceKernel(Operation *op) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  return function && !isa<KernelOp>(op) && !function.isExternal() &&
         !op->hasAttr(KABIDialect::AbiAttrHelper::getNameStr()) &&
         (hasKernelMark(op) || hasKernelConvention(op));
}

bool kabi::isToBeRaised(gpu::GPUModuleOp module) {
  return getTarget(module) || !module.getTargets();
}

static ArgumentAttr raiseArgument(FunctionOpInterface function,
                                  unsigned index) {
  BlockArgument value = function.getArgument(index);
  NamedAttrList attrs(function.getArgAttrs(index));
  Attribute contents = attrs.erase(LLVMDialect::getByRefAttrName());
  if (!contents)
    contents = attrs.erase(LLVMDialect::getByValAttrName());
  // The layout decides what is preloaded.
  attrs.erase(LLVMDialect::getInRegAttrName());

  auto emitArgumentError = [&] {
    Location loc =
        isa<UnknownLoc>(value.getLoc()) ? function.getLoc() : value.getLoc();
    return emitError(loc) << "argument " << index << " of kernel '"
                          << function.getName() << "': ";
  };
  Type type = value.getType();
  std::optional<uint64_t> align;
  if (contents) {
    auto pointer = dyn_cast<LLVM::LLVMPointerType>(type);
    unsigned otherSpace =
        function.getArgAttr(index, LLVMDialect::getByValAttrName())
            ? PrivateSpace
            : ConstantSpace;
    if (!pointer || !isa<TypeAttr>(contents) ||
        !llvm::is_contained({unsigned(FlatSpace), otherSpace},
                            pointer.getAddressSpace())) {
      emitArgumentError() << "needs a pointer in address space 0 or "
                          << otherSpace << ", not " << type;
      return {};
    }
    type = cast<TypeAttr>(contents).getValue();
    if (auto given = dyn_cast_or_null<IntegerAttr>(
            attrs.erase(LLVMDialect::getAlignAttrName())))
      align = given.getValue().getLimitedValue();
  }
  auto name = dyn_cast<NameLoc>(value.getLoc());
  return ArgumentAttr::getChecked(
      emitArgumentError, function.getContext(),
      name ? name.getName() : StringAttr(), type, bool(contents), align,
      attrs.empty() ? DictionaryAttr()
                    : attrs.getDictionary(function.getContext()));
}

/// Returns what stands for the block argument `value` in the kernel.
static Value readArgument(OpBuilder &builder, BlockArgument value,
                          ArgumentAttr argument, bool isByVal) {
  Location loc = value.getLoc();
  Type type = argument.getType();
  if (!argument.getByRef())
    return ArgOp::create(builder, loc, type, value.getArgNumber());

  Value ref = ByRefOp::create(builder, loc, builder.getType<RefType>(type),
                              value.getArgNumber());
  Value address = AddressOp::create(
      builder, loc, builder.getType<LLVM::LLVMPointerType>(ConstantSpace), ref,
      ValueRange(), ArrayRef<int64_t>());
  if (isByVal) {
    Value copy = LLVM::AllocaOp::create(
        builder, loc, builder.getType<LLVM::LLVMPointerType>(PrivateSpace),
        type, createInteger(builder, loc, 32, 1), argument.getByteAlignment());
    LLVM::MemcpyOp::create(
        builder, loc, copy, address,
        createInteger(builder, loc, 64, argument.getByteSize()), false);
    address = copy;
  }
  return castPointer(
      builder, loc, address,
      cast<LLVM::LLVMPointerType>(value.getType()).getAddressSpace());
}

/// Returns the type of the memory, in `space`, that is to hold an attribution.
static FailureOr<MemRefType> getStorageType(BlockArgument memory,
                                            gpu::AddressSpace space,
                                            unsigned spaceNumber) {
  Operation *function = memory.getOwner()->getParentOp();
  auto type = dyn_cast<MemRefType>(memory.getType());
  SmallVector<int64_t> strides;
  int64_t offset;
  if (!type || !type.hasStaticShape() ||
      failed(type.getStridesAndOffset(strides, offset)) ||
      (!type.getLayout().isIdentity() &&
       (offset < 0 || llvm::any_of(strides, [](int64_t s) { return s < 0; }))))
    return function->emitError(
               "an attribution needs a static shape and layout, unlike ")
           << memory.getType();

  Attribute named = gpu::AddressSpaceAttr::get(type.getContext(), space);
  Attribute given = type.getMemorySpace();
  auto number = dyn_cast_or_null<IntegerAttr>(given);
  if (given && given != named && !(number && number.getValue() == spaceNumber))
    return function->emitError("a ")
           << gpu::stringifyAddressSpace(space)
           << " attribution cannot be in the memory space of " << type;

  SmallVector<int64_t> shape(type.getShape());
  if (!type.getLayout().isIdentity()) {
    int64_t last = offset;
    for (auto [size, stride] : llvm::zip_equal(shape, strides))
      last += std::max<int64_t>(size - 1, 0) * stride;
    shape = {last + 1};
  }
  return MemRefType::get(shape, type.getElementType(), AffineMap(),
                         given ? given : named);
}

/// Lets the users of an attribution see `storage` with the type that they know.
static void replaceAttribution(OpBuilder &builder, Value memory,
                               Value storage) {
  auto type = cast<MemRefType>(memory.getType());
  Location loc = memory.getLoc();
  if (!type.getMemorySpace()) {
    MemRefType flat = MemRefType::Builder(cast<MemRefType>(storage.getType()))
                          .setMemorySpace({});
    storage = memref::MemorySpaceCastOp::create(builder, loc, flat, storage);
  }
  if (!type.getLayout().isIdentity()) {
    auto [strides, offset] = type.getStridesAndOffset();
    storage = memref::ReinterpretCastOp::create(
        builder, loc, type, storage, offset, type.getShape(), strides);
  }
  memory.replaceAllUsesWith(storage);
}

static LogicalResult raiseAttributions(OpBuilder &builder,
                                       gpu::GPUFuncOp function,
                                       SymbolTable &symbols) {
  StringAttr alignName = builder.getStringAttr(LLVMDialect::getAlignAttrName());
  for (auto [i, memory] :
       llvm::enumerate(function.getWorkgroupAttributions())) {
    FailureOr<MemRefType> type =
        getStorageType(memory, gpu::AddressSpace::Workgroup, LocalSpace);
    if (failed(type))
      return failure();
    OpBuilder detached(builder.getContext());
    auto global = memref::GlobalOp::create(
        detached, memory.getLoc(),
        ("__wg_" + function.getName() + "_" + Twine(i)).str(),
        builder.getStringAttr("private"), *type, builder.getUnitAttr(),
        /*constant=*/false,
        dyn_cast_or_null<IntegerAttr>(
            function.getWorkgroupAttributionAttr(i, alignName)));
    StringAttr name = symbols.insert(global, function->getIterator());
    replaceAttribution(
        builder, memory,
        memref::GetGlobalOp::create(builder, memory.getLoc(), *type, name));
  }
  for (auto [i, memory] : llvm::enumerate(function.getPrivateAttributions())) {
    FailureOr<MemRefType> type =
        getStorageType(memory, gpu::AddressSpace::Private, PrivateSpace);
    if (failed(type))
      return failure();
    auto align = dyn_cast_or_null<IntegerAttr>(
        function.getPrivateAttributionAttr(i, alignName));
    replaceAttribution(
        builder, memory,
        memref::AllocaOp::create(builder, memory.getLoc(), *type, align));
  }
  return success();
}

/// Moves over the attributes that the lowered function is to have.
static void raiseAttributes(FunctionOpInterface function, KernelOp kernel) {
  NamedAttrList attrs(function->getAttrDictionary());
  for (StringRef name :
       {"CConv", "arg_attrs", "comdat", "function_type", "gpu.kernel",
        "linkage", "private_attrib_attrs", "res_attrs", "rocdl.kernel",
        "sym_name", "sym_visibility", "unnamed_addr", "visibility_",
        "workgroup_attrib_attrs", "workgroup_attributions"})
    attrs.erase(name);
  if (isa<gpu::GPUFuncOp>(*function))
    for (StringRef name :
         {"known_block_size", "known_cluster_size", "known_grid_size"})
      if (Attribute sizes = attrs.erase(name))
        attrs.set(("gpu." + name).str(), sizes);
  if (auto cap = dyn_cast_or_null<IntegerAttr>(
          attrs.erase(kernel.getMaxPreloadAttrName())))
    kernel.setMaxPreload(cap.getValue().getLimitedValue(INT32_MAX));
  kernel->setDiscardableAttrs(attrs.getDictionary(kernel.getContext()));
  kernel.setVisibility(SymbolTable::getSymbolVisibility(function));

  // The calling convention alone promises less than `rocdl.kernel` does.
  if (hasKernelMark(function))
    return;
  Builder builder(kernel);
  if (!getPassthrough(kernel, "uniform-work-group-size") &&
      !attrs.get(ROCDLDialect::getUniformWorkGroupSizeAttrName()))
    kernel->setAttr(ROCDLDialect::getUniformWorkGroupSizeAttrName(),
                    builder.getBoolAttr(false));
  StringRef flatSize = ROCDLDialect::FlatWorkGroupSizeAttrHelper::getNameStr();
  if (!getPassthrough(kernel, "amdgpu-flat-work-group-size") &&
      !attrs.get(flatSize))
    kernel->setAttr(flatSize, builder.getStringAttr("1,1024"));
}

static LogicalResult raiseKernel(FunctionOpInterface function,
                                 SymbolTable &symbols) {
  auto llvmFunction = dyn_cast<LLVM::LLVMFuncOp>(*function);
  if (function.getNumResults() || (llvmFunction && llvmFunction.isVarArg()))
    return function.emitError("a kernel has no results, and is not variadic");
  SmallVector<Attribute> signature;
  for (unsigned i = 0, e = function.getNumArguments(); i < e; ++i)
    if (!signature.emplace_back(raiseArgument(function, i)))
      return failure();

  Block &entry = function.front();
  auto builder = OpBuilder::atBlockBegin(&entry);
  for (auto [index, argument] : llvm::enumerate(signature)) {
    BlockArgument value = entry.getArgument(index);
    if (!value.use_empty())
      value.replaceAllUsesWith(readArgument(
          builder, value, cast<ArgumentAttr>(argument),
          bool(function.getArgAttr(index, LLVMDialect::getByValAttrName()))));
  }
  if (auto gpuFunction = dyn_cast<gpu::GPUFuncOp>(*function))
    if (failed(raiseAttributions(builder, gpuFunction, symbols)))
      return failure();
  entry.eraseArguments(0, entry.getNumArguments());

  builder.clearInsertionPoint();
  auto kernel = KernelOp::create(builder, function.getLoc(), function.getName(),
                                 signature);
  raiseAttributes(function, kernel);
  kernel.getBody().takeBody(function.getFunctionBody());
  for (Block &block : kernel.getBody()) {
    Operation *terminator = block.getTerminator();
    if (!isa<gpu::ReturnOp>(terminator) &&
        !terminator->hasTrait<OpTrait::ReturnLike>())
      continue;
    builder.setInsertionPoint(terminator);
    ReturnOp::create(builder, terminator->getLoc());
    terminator->erase();
  }
  Block::iterator position = std::next(function->getIterator());
  symbols.erase(function);
  symbols.insert(kernel, position);
  // Later passes rely on the limits, and the pass manager may not verify.
  return kernel.verify();
}

static LogicalResult raiseKernels(gpu::GPUModuleOp module) {
  resolveKernelAliases(module);
  SymbolTable symbols(module);
  for (Operation &op : llvm::make_early_inc_range(module.getOps()))
    if (isSourceKernel(&op) &&
        failed(raiseKernel(cast<FunctionOpInterface>(op), symbols)))
      return failure();
  return adoptMarks(module);
}

namespace {
struct Raise : kabi::impl::RaisePassBase<Raise> {
  /// A host that loads only the passes has not called `registerDialects`.
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerConvertLaunchToLLVMInterface(registry);
  }

  void runOnOperation() override {
    if (failed(checkSourceLaunches(getOperation())))
      return signalPassFailure();
    for (auto module : getOperation().getOps<gpu::GPUModuleOp>())
      if (isToBeRaised(module) && failed(raiseKernels(module)))
        return signalPassFailure();
    if (failed(raiseLaunches(getOperation())) ||
        failed(narrowIndices(getOperation())))
      signalPassFailure();
  }
};
} // namespace
