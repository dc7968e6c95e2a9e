//===- Refusals.cpp - Operations that cannot be lowered -------------------===//
//
// What no pattern converts is reported by the conversion. These operations
// would get past it, and then be wrong or fail where their name is lost.
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "Wave.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/IR/DerivedTypes.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/LLVMContext.h"

using namespace mlir;
using namespace kabi;

/// Whether `op` only moves its values about, whatever they mean.
static bool onlyMoves(Operation *op) {
  if (isa<arith::BitcastOp, arith::ConstantOp, arith::SelectOp, complex::ImOp,
          complex::ReOp, LLVM::CallOp, LLVM::SelectOp>(op))
    return true;
  return !llvm::is_contained({"arith", "math"},
                             op->getName().getDialectNamespace()) &&
         !isa<arith::ArithFastMathInterface, LLVM::FastmathFlagsInterface,
              gpu::AllReduceOp, gpu::PrintfOp, gpu::SubgroupReduceOp,
              memref::AtomicRMWOp, vector::ContractionOp, vector::FMAOp,
              vector::MultiDimReductionOp, vector::OuterProductOp,
              vector::PrintOp, vector::ScanOp, LLVM::FPExtOp, LLVM::FPToSIOp,
              LLVM::FPToUIOp, LLVM::FPTruncOp, LLVM::SIToFPOp, LLVM::UIToFPOp>(
             op);
}

static LogicalResult checkType(Operation *op, Type type) {
  if (isa<TensorType>(type))
    return op->emitError("device code cannot hold ")
           << type << "; bufferize it first";
  if (auto vector = dyn_cast<VectorType>(type); vector && vector.isScalable())
    return op->emitOpError("uses ")
           << type << ", but the chip has no scalable vectors";
  Type element = getElementTypeOrSelf(getElementTypeOrSelf(type));
  if (auto complex = dyn_cast<ComplexType>(element))
    element = complex.getElementType();
  if (isa<Float80Type, Float128Type, FloatTF32Type>(element) && !onlyMoves(op))
    return op->emitOpError("computes with ")
           << element << ", for which the chip has no arithmetic";
  return success();
}

/// The device has a heap only if the program brings one.
static LogicalResult checkHeap(Operation *op, StringRef function,
                               TargetAttr target) {
  auto module = op->getParentOfType<gpu::GPUModuleOp>();
  if (!target.getLink().empty() || module.lookupSymbol(function))
    return success();
  return op->emitOpError("needs '")
         << function << "', which neither the module nor a library defines";
}

/// The starts of the names of operations that need what no chip has, and that.
constexpr std::pair<StringLiteral, StringLiteral> lackingEverywhere[] = {
    {"llvm.blockaddress", "addresses of blocks"},
    {"llvm.indirectbr", "addresses of blocks"},
    {"llvm.intr.coro.", "coroutines"},
    {"llvm.intr.experimental.vp.strided.", "strided vector accesses"},
    {"llvm.intr.matrix.", "LLVM's matrix type"},
    {"llvm.intr.vscale", "scalable vectors"},
    {"llvm.va_arg", "a list of variadic arguments"},
    {"vector.vscale", "scalable vectors"},
};

/// The hardware swaps at most 64 bits at once.
static LogicalResult checkAtomic(Operation *op, Type type) {
  if (!type.isIntOrFloat() || type.getIntOrFloatBitWidth() <= 64)
    return success();
  return op->emitOpError("cannot update ") << type << " atomically";
}

static LogicalResult checkBroadcast(gpu::SubgroupBroadcastOp op) {
  if (isa<ComplexType, VectorType, LLVM::LLVMPointerType>(op.getType()) ||
      op.getType().isIntOrIndexOrFloat())
    return success();
  return op.emitOpError("moves numbers and pointers, but not ") << op.getType();
}

static LogicalResult checkPrinted(Operation *op) {
  for (Type type : op->getOperandTypes())
    if (auto integer = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
        integer && integer.getWidth() > 64)
      return op->emitOpError("cannot print ")
             << type << ": the device's printf takes at most 64 bits";
  return success();
}

static LogicalResult checkLanes(Operation *op, uint64_t count,
                                TargetAttr target) {
  if (count <= target.getEffectiveWaveSize())
    return success();
  return op->emitOpError("spans ")
         << count << " lanes, but a wave has " << target.getEffectiveWaveSize();
}

/// LLVM pads each row of a vector to a power of two, and packs its elements.
static LogicalResult checkTypeCast(vector::TypeCastOp op) {
  auto type = cast<VectorType>(op.getResultMemRefType().getElementType());
  if (!isPaddedInMemory(type.getElementType()) &&
      (type.getRank() < 2 || llvm::isPowerOf2_64(type.getShape().back())))
    return success();
  return op.emitOpError("cannot view memory as ")
         << type << ", whose elements lie elsewhere";
}

LogicalResult kabi::checkLowerable(Operation *op, TargetAttr target) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  if (isa<KernelOp>(op))
    function = nullptr;
  for (TypeRange types :
       {TypeRange(op->getResults()), TypeRange(op->getOperands()),
        function ? TypeRange(function.getArgumentTypes()) : TypeRange(),
        function ? TypeRange(function.getResultTypes()) : TypeRange()})
    for (Type type : types)
      if (failed(checkType(op, type)))
        return failure();

  StringRef name = op->getName().getStringRef();
  for (auto [start, lack] : lackingEverywhere)
    if (name.starts_with(start))
      return op->emitOpError("needs ")
             << lack << ", which device code does not have";

  return llvm::TypeSwitch<Operation *, LogicalResult>(op)
      .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(
          [&](auto atomic) { return checkAtomic(op, atomic.getType()); })
      .Case(checkBroadcast)
      .Case<gpu::PrintfOp, vector::PrintOp>(
          [&](auto) { return checkPrinted(op); })
      .Case([&](gpu::RotateOp rotate) {
        return checkLanes(op, rotate.getWidth(), target);
      })
      .Case([&](gpu::SubgroupReduceOp reduce) {
        return checkLanes(op,
                          uint64_t(reduce.getClusterSize().value_or(1)) *
                              reduce.getClusterStride(),
                          target);
      })
      .Case([&](memref::AllocOp) { return checkHeap(op, "malloc", target); })
      .Case([&](memref::DeallocOp) { return checkHeap(op, "free", target); })
      .Case([&](memref::CopyOp) -> LogicalResult {
        if (llvm::all_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>))
          return success();
        return op->emitOpError("needs ranked memrefs in device code");
      })
      .Case(checkTypeCast)
      .Default([&](auto) { return checkChipHas(op, target); });
}

/// The translation to LLVM IR folds what is computed from constants alone.
static bool isRunTimeValue(Value value) {
  llvm::SetVector<Value> sources;
  sources.insert(value);
  for (size_t next = 0; next < sources.size(); ++next) {
    Operation *op = sources[next].getDefiningOp();
    if (!op ||
        (!op->getNumOperands() && !op->hasTrait<OpTrait::ConstantLike>()))
      return true;
    sources.insert_range(op->getOperands());
  }
  return false;
}

/// The name of the function whose parameters are the operands of `op`, if any.
static std::string getCalleeName(Operation *op) {
  if (auto call = dyn_cast<LLVM::CallIntrinsicOp>(op))
    return call.getIntrin().str();
  if (auto call = dyn_cast<LLVM::CallOp>(op))
    return call.getCallee().value_or("").str();
  // Some operations hold their constants as attributes instead.
  if (op->getName().getDialectNamespace() != "rocdl" ||
      llvm::any_of(op->getAttrs(), [](NamedAttribute attr) {
        return isa<IntegerAttr>(attr.getValue());
      }))
    return {};
  std::string name = ("llvm.amdgcn." + op->getName().stripDialect()).str();
  llvm::replace(name, '_', '.');
  return name;
}

LogicalResult kabi::checkImmediates(Operation *op) {
  std::string name = getCalleeName(op);
  llvm::Intrinsic::ID id = StringRef(name).starts_with("llvm.")
                               ? llvm::Intrinsic::lookupIntrinsicID(name)
                               : llvm::Intrinsic::not_intrinsic;
  if (id == llvm::Intrinsic::not_intrinsic)
    return success();
  // The types matter only to ranges, so any long enough list will do.
  static thread_local llvm::LLVMContext context;
  SmallVector<llvm::Type *> types(64, llvm::Type::getInt64Ty(context));
  llvm::AttributeList attrs = llvm::Intrinsic::getAttributes(
      context, id, llvm::FunctionType::get(types[0], types, false));
  for (auto [i, operand] : llvm::enumerate(op->getOperands()))
    if (attrs.hasParamAttr(i, llvm::Attribute::ImmArg) &&
        isRunTimeValue(operand))
      return op->emitOpError("needs a constant as operand #") << i;
  return success();
}
