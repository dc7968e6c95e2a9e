//===- RaiseLaunches.cpp - From gpu.launch_func to kabi.launch ------------===//

#include "RaiseLaunches.h"

#include "kabi/Conversion/HostValues.h"
#include "kabi/Conversion/Passes.h"
#include "kabi/Dialect/LaunchOperands.h"
#include "kabi/Dialect/Signature.h"
#include "kabi/Dialect/TypeLayout.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace kabi;

/// Whether an operand for this argument could be its value or its address.
static bool isAmbiguous(FunctionOpInterface function, unsigned index) {
  auto own = TypeAttr::get(function.getArgumentTypes()[index]);
  return function.getArgAttr(index, LLVM::LLVMDialect::getByRefAttrName()) ==
             own ||
         function.getArgAttr(index, LLVM::LLVMDialect::getByValAttrName()) ==
             own;
}

LogicalResult kabi::checkSourceLaunches(ModuleOp module) {
  SymbolTableCollection symbols;
  for (auto launch : getLaunches<gpu::LaunchFuncOp>(module)) {
    auto kernels = symbols.lookupSymbolIn<gpu::GPUModuleOp>(
        module, launch.getKernelModuleName());
    if (!kernels || !isToBeRaised(kernels))
      continue;
    // Upstream's verifier skips launches in loops and branches.
    auto function = dyn_cast_or_null<FunctionOpInterface>(
        symbols.lookupSymbolIn(module, launch.getKernel()));
    if (function && !isSourceKernel(function) &&
        (isa<KernelOp>(*function) ||
         function->hasAttr(gpu::GPUDialect::getKernelFuncAttrName())))
      continue;
    if (!function || !isSourceKernel(function))
      return launch.emitOpError() << launch.getKernel() << " is not a kernel";
    for (unsigned i = 0, e = function.getNumArguments(); i < e; ++i)
      if (isAmbiguous(function, i))
        return launch.emitOpError()
               << "argument " << i << " is a pointer that is passed by "
               << "reference, so its operand could be its value or its "
               << "address; wrap it in a struct";
  }
  return success();
}

static bool hasLayout(Type type) {
  return !llvm::errorToBool(tryGetTypeLayout(type).takeError());
}

/// A kernel that upstream has converted takes LLVM types, while its launch may
/// still pass a memref or an index. Operands that fit in no way are kept, for
/// the verifier to refuse.
static SmallVector<Value>
adaptOperands(OpBuilder &builder, gpu::LaunchFuncOp launch, KernelOp kernel) {
  Signature signature(kernel.getSignature());
  ArrayRef<Parameter> parameters = signature.getParameters();
  bool hasBarePointers = launch.getNumKernelOperands() == parameters.size();
  Location loc = launch.getLoc();
  SmallVector<Value> operands;
  size_t position = 0;
  for (Value operand : launch.getKernelOperands()) {
    Type type = operand.getType();
    if (position >= parameters.size() || !hasLayout(type)) {
      operands.push_back(operand);
      continue;
    }
    const Parameter &parameter = parameters[position];
    Type wanted = signature.getArgument(parameter.argument).getType();
    auto memref = dyn_cast<MemRefType>(type);
    if (!memref) {
      bool converts =
          type != wanted && getTypeLayout(type).storage == parameter.type;
      operands.push_back(converts ? toStorage(builder, loc, operand) : operand);
      ++position;
    } else if (!isa<LLVM::LLVMPointerType>(wanted) ||
               signature.getArgument(parameter.argument).getByRef() ||
               (hasBarePointers &&
                !LLVMTypeConverter::canConvertToBarePtr(memref))) {
      operands.push_back(operand);
      position += FirstSizeField + 2 * memref.getRank();
    } else {
      SmallVector<Value> fields =
          unpackMemRef(builder, loc, operand, !hasBarePointers);
      if (hasBarePointers)
        fields = {fields[AlignedField]};
      llvm::append_range(operands, fields);
      position += fields.size();
    }
  }
  return operands;
}

static LaunchOp raiseLaunch(RewriterBase &rewriter, gpu::LaunchFuncOp launch,
                            KernelOp kernel) {
  Location loc = launch.getLoc();
  SmallVector<Value> sizes = {launch.getGridSizeX(),  launch.getGridSizeY(),
                              launch.getGridSizeZ(),  launch.getBlockSizeX(),
                              launch.getBlockSizeY(), launch.getBlockSizeZ()};
  if (launch.hasClusterSize())
    sizes.append({launch.getClusterSizeX(), launch.getClusterSizeY(),
                  launch.getClusterSizeZ()});
  if (sizes.front().getType() != sizes.back().getType())
    for (Value &size : sizes)
      size = widenSize(rewriter, loc, size);

  Value token = launch.getAsyncToken();
  ValueRange all = sizes;
  auto raised = LaunchOp::create(
      rewriter, loc, token ? token.getType() : Type(),
      launch.getAsyncDependencies(), launch.getKernel(), all.drop_front(6),
      all.take_front(3), all.slice(3, 3), launch.getDynamicSharedMemorySize(),
      adaptOperands(rewriter, launch, kernel), launch.getAsyncObject());
  raised->setDiscardableAttrs(launch->getDiscardableAttrDictionary());
  rewriter.replaceOp(launch, raised);
  return raised;
}

/// Returns the group sizes that `kernel` says it takes, if it says.
static std::optional<std::pair<uint64_t, uint64_t>>
getStatedGroupSizes(KernelOp kernel) {
  using ROCDL::ROCDLDialect;
  std::optional<StringRef> text =
      getPassthrough(kernel, "amdgpu-flat-work-group-size");
  if (auto flat = kernel->getAttrOfType<StringAttr>(
          ROCDLDialect::FlatWorkGroupSizeAttrHelper::getNameStr()))
    text = flat.getValue();
  if (auto most = kernel->getAttrOfType<IntegerAttr>(
          ROCDLDialect::MaxFlatWorkGroupSizeAttrHelper::getNameStr()))
    return std::pair(1, most.getValue().getLimitedValue());
  uint64_t least, most;
  if (!text || text->split(',').first.trim().getAsInteger(10, least) ||
      text->split(',').second.trim().getAsInteger(10, most))
    return std::nullopt;
  return std::pair(least, most);
}

/// Checks the constant group sizes of `launch` against what `kernel` states.
/// Returns how many work-items a group has at least.
static FailureOr<uint64_t> checkGroupSize(LaunchOp launch, KernelOp kernel) {
  auto refuse = [&](const Twine &what) {
    InFlightDiagnostic error = emitError(launch.getLoc(), "this launch has ")
                               << what;
    error.attachNote(kernel.getLoc()) << "the kernel is defined here";
    return error;
  };
  ArrayRef<int32_t> required = kernel.getRequiredGroupSize();
  uint64_t total = 1;
  bool isExact = true;
  for (auto [dimension, threads] : llvm::enumerate(launch.getThreads())) {
    std::optional<int64_t> size = getConstantIntValue(threads);
    if (size && !required.empty() && *size != required[dimension])
      return refuse(Twine(*size) + " work-items in dimension " +
                    Twine(dimension) + " of a group, but its kernel requires " +
                    Twine(required[dimension]));
    isExact &= size.has_value();
    total = llvm::SaturatingMultiply<uint64_t>(total, size.value_or(1));
  }
  auto [least, most] =
      getStatedGroupSizes(kernel).value_or(std::pair(1, maxGroupSize));
  if (required.empty() && (total > most || (isExact && total && total < least)))
    return refuse("groups of " + Twine(total) +
                  " work-items, but its kernel takes " + Twine(least) + " to " +
                  Twine(most));
  return total;
}

/// A kernel that states no limit has upstream's, unless a launch needs more.
static LogicalResult fitGroupSizes(ModuleOp module,
                                   SymbolTableCollection &symbols) {
  constexpr uint64_t upstreamLimit = 256;
  for (LaunchOp launch : getLaunches<LaunchOp>(module)) {
    auto kernel = symbols.lookupSymbolIn<KernelOp>(module, launch.getKernel());
    FailureOr<uint64_t> size = checkGroupSize(launch, kernel);
    if (failed(size))
      return failure();
    if (*size > upstreamLimit && !getStatedGroupSizes(kernel) &&
        kernel.getRequiredGroupSize().empty())
      kernel->setAttr(
          ROCDL::ROCDLDialect::FlatWorkGroupSizeAttrHelper::getNameStr(),
          StringAttr::get(module.getContext(), "1," + Twine(maxGroupSize)));
  }
  return success();
}

LogicalResult kabi::raiseLaunches(ModuleOp module) {
  SymbolTableCollection symbols;
  IRRewriter rewriter(module.getContext());
  for (auto launch : getLaunches<gpu::LaunchFuncOp>(module)) {
    auto kernel = symbols.lookupSymbolIn<KernelOp>(module, launch.getKernel());
    if (!kernel)
      continue;
    rewriter.setInsertionPoint(launch);
    // Later passes rely on this, and the pass manager may not verify.
    if (failed(raiseLaunch(rewriter, launch, kernel).verifySymbolUses(symbols)))
      return failure();
  }
  return fitGroupSizes(module, symbols);
}
