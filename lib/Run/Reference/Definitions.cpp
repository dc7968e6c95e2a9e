//===- Definitions.cpp - Operations that upstream lowers wrongly ----------===//
//
// The reference cannot use upstream's lowering of these, and must not use
// kabi's. Each becomes a call of its plainest definition, which is slow, and in
// which lanes talk through memory. Only the order in which floats are combined,
// and the values that MLIR leaves open, are chosen as kabi chooses them.
//
//===----------------------------------------------------------------------===//

#include "DefinitionTexts.h"
#include "Untouched.h"
#include "kabi/Run/Simulator/Kernel.h"
#include "mlir/Conversion/ArithCommon/AttrToLLVMConverter.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace kabi;
using namespace kabi::run;

static LogicalResult replace(Operation *op, ValueRange values) {
  op->replaceAllUsesWith(values);
  op->erase();
  return success();
}

namespace {
class Definer {
public:
  Definer(gpu::GPUModuleOp module, unsigned waveSize)
      : module(module), builder(module.getLoc(), module.getContext()),
        waveSize(waveSize) {}

  LogicalResult define(Operation *op);

private:
  using Words = SmallVector<std::pair<StringRef, std::string>>;

  LogicalResult addText(Operation *op, std::string text, Words words = {});
  func::FuncOp lookUp(StringRef name) {
    return module.lookupSymbol<func::FuncOp>((prefix + name).str());
  }
  ValueRange call(StringRef name, ValueRange operands) {
    return func::CallOp::create(builder, lookUp(name), operands).getResults();
  }
  Value callExternal(const Twine &name, Type result, ValueRange operands);
  Value constant(Type type, int64_t value) {
    return arith::ConstantOp::create(builder,
                                     builder.getIntegerAttr(type, value));
  }
  template <typename OpT, typename... Arguments>
  LogicalResult replaceBy(Operation *op, Arguments... arguments) {
    return replace(op, OpT::create(builder, arguments...)->getResults());
  }

  LogicalResult defineReduction(Operation *op,
                                std::optional<gpu::AllReduceOperation> kind,
                                ValueRange operands);
  LogicalResult defineShuffle(gpu::ShuffleOp op);
  LogicalResult defineComplex(Operation *op);
  LogicalResult defineCluster(Operation *op, gpu::Dimension dimension);
  LogicalResult numberCases(scf::IndexSwitchOp op);
  Value convertFloat(Value value, Type type, llvm::RoundingMode mode);

  gpu::GPUModuleOp module;
  ImplicitLocOpBuilder builder;
  unsigned waveSize, count = 0;
  std::string prefix;
};
} // namespace

static LogicalResult refuse(Operation *op) {
  return op->emitOpError("has no lowering that is both right and not kabi's");
}

LogicalResult Definer::addText(Operation *op, std::string text, Words words) {
  prefix = "kabi.definition" + std::to_string(count++) + ".";
  words.push_back({"@_", "@" + prefix});
  words.push_back({"$T", llvm::to_string(op->getOperand(0).getType())});
  for (const auto &[from, to] : words)
    for (size_t at = 0; (at = text.find(from, at)) != text.npos;
         at += to.size())
      text.replace(at, from.size(), to);
  return parseSourceString(
      text, module.getBody(),
      ParserConfig(op->getContext(), /*verifyAfterParse=*/false));
}

Value Definer::callExternal(const Twine &name, Type result,
                            ValueRange operands) {
  auto function = module.lookupSymbol<LLVM::LLVMFuncOp>(name.str());
  if (!function) {
    auto atEnd = OpBuilder::atBlockEnd(module.getBody());
    function = LLVM::LLVMFuncOp::create(
        atEnd, module.getLoc(), name.str(),
        LLVM::LLVMFunctionType::get(result,
                                    llvm::to_vector(operands.getTypes())));
  }
  return LLVM::CallOp::create(builder, function, operands).getResult();
}

LogicalResult
Definer::defineReduction(Operation *op,
                         std::optional<gpu::AllReduceOperation> kind,
                         ValueRange operands) {
  bool isForGroup = isa<gpu::AllReduceOp>(op);
  StringRef text = isForGroup ? StringRef(allReduceText) : "";
  if (failed(addText(op, (exchangeText + treeText + text).str())))
    return failure();
  ValueRange results = call(isForGroup ? "" : "cluster", operands);
  func::FuncOp combine = lookUp("combine");
  if (kind) {
    builder.setInsertionPointToEnd(combine.addEntryBlock());
    func::ReturnOp::create(
        builder, vector::makeArithReduction(
                     builder, op->getLoc(), gpu::convertReductionKind(*kind),
                     combine.getArgument(0), combine.getArgument(1)));
  } else {
    combine.getBody().takeBody(op->getRegion(0));
    combine.walk([&](gpu::YieldOp yield) {
      builder.setInsertionPoint(yield);
      func::ReturnOp::create(builder, yield.getValues());
      yield.erase();
    });
  }
  return replace(op, results);
}

LogicalResult Definer::defineShuffle(gpu::ShuffleOp op) {
  gpu::ShuffleMode mode = op.getMode();
  const char *source =
      mode == gpu::ShuffleMode::XOR    ? "arith.xori %lane, %offset"
      : mode == gpu::ShuffleMode::UP   ? "arith.subi %lane, %offset"
      : mode == gpu::ShuffleMode::DOWN ? "arith.addi %lane, %offset"
                                       : "arith.ori %offset, %offset";
  if (failed(addText(op, (exchangeText + shuffleText).str(), {{"$X", source}})))
    return failure();
  return replace(op, call("", op->getOperands()));
}

/// Both sides must round as the same math library does.
LogicalResult Definer::defineComplex(Operation *op) {
  Type part = cast<ComplexType>(op->getOperand(0).getType()).getElementType();
  if (failed(
          addText(op, complexPartsText.str(), {{"$P", llvm::to_string(part)}})))
    return failure();
  SmallVector<Value> operands;
  for (Value operand : op->getOperands())
    operands.push_back(call("pack", operand)[0]);
  bool isReal = isa<complex::AbsOp>(op);
  Value result = callExternal("__ocml_c" + op->getName().stripDialect() + "_" +
                                  llvm::to_string(part),
                              isReal ? part : operands[0].getType(), operands);
  // A part that is zero stays so, even if the library overflows.
  if (isa<complex::ExpOp, complex::SinOp>(op)) {
    int64_t axis = isa<complex::ExpOp>(op);
    Value given = vector::ExtractOp::create(builder, operands[0], axis);
    Value isZero = arith::CmpFOp::create(
        builder, arith::CmpFPredicate::OEQ, given,
        arith::ConstantOp::create(builder, builder.getZeroAttr(part)));
    result = arith::SelectOp::create(
        builder, isZero, vector::InsertOp::create(builder, given, result, axis),
        result);
  }
  return replace(op, isReal ? result : call("", result)[0]);
}

LogicalResult Definer::defineCluster(Operation *op, gpu::Dimension dimension) {
  auto kernel = op->getParentOfType<gpu::GPUFuncOp>();
  if (!kernel)
    return refuse(op);
  DenseI32ArrayAttr sizes = kernel.getKnownClusterSizeAttr();
  if (!sizes)
    sizes = kernel->getAttrOfType<DenseI32ArrayAttr>("gpu.known_cluster_size");
  Value size =
      constant(builder.getIndexType(), sizes ? sizes[unsigned(dimension)] : 1);
  if (isa<gpu::ClusterDimBlocksOp>(op))
    return replace(op, size);
  Value groups = isa<gpu::ClusterDimOp>(op)
                     ? Value(gpu::GridDimOp::create(builder, dimension))
                     : gpu::BlockIdOp::create(builder, dimension);
  return isa<gpu::ClusterBlockIdOp>(op)
             ? replaceBy<arith::RemUIOp>(op, groups, size)
             : replaceBy<arith::DivUIOp>(op, groups, size);
}

/// Upstream compares only the low 32 bits.
LogicalResult Definer::numberCases(scf::IndexSwitchOp op) {
  Type index = builder.getIndexType();
  Value chosen = constant(index, op.getNumCases());
  for (auto [number, value] : llvm::enumerate(op.getCases()))
    chosen = arith::SelectOp::create(
        builder,
        arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, op.getArg(),
                              constant(index, value)),
        constant(index, number), chosen);
  op.getArgMutable().set(chosen);
  op.setCases(llvm::to_vector(llvm::seq<int64_t>(op.getNumCases())));
  return success();
}

Value Definer::convertFloat(Value value, Type type, llvm::RoundingMode mode) {
  if (auto vector = dyn_cast<VectorType>(type)) {
    SmallVector<Value> elements;
    for (Value element :
         vector::ToElementsOp::create(builder, value).getElements())
      elements.push_back(convertFloat(element, vector.getElementType(), mode));
    return vector::FromElementsOp::create(builder, type, elements);
  }
  Type i64 = builder.getI64Type();
  auto getBits = [&](Type real) {
    return builder.getIntegerType(real.getIntOrFloatBitWidth());
  };
  auto getFormat = [&](Type real) {
    return constant(i64, APFloat::SemanticsToEnum(
                             cast<FloatType>(real).getFloatSemantics()));
  };
  Value bits =
      arith::BitcastOp::create(builder, getBits(value.getType()), value);
  if (bits.getType() != i64)
    bits = arith::ExtUIOp::create(builder, i64, bits);
  bits = callExternal(exec::convertFloatName, i64,
                      {bits, getFormat(value.getType()), getFormat(type),
                       constant(i64, static_cast<int64_t>(mode))});
  if (getBits(type) != i64)
    bits = arith::TruncIOp::create(builder, getBits(type), bits);
  return arith::BitcastOp::create(builder, type, bits);
}

static llvm::RoundingMode getRoundingMode(Operation *op) {
  auto truncation = dyn_cast<arith::TruncFOp>(op);
  if (!truncation || !truncation.getRoundingmode())
    return llvm::RoundingMode::NearestTiesToEven;
  // The LLVM dialect numbers the modes as LLVM does.
  return static_cast<llvm::RoundingMode>(
      arith::convertArithRoundingModeToLLVM(*truncation.getRoundingmode()));
}

static unsigned getElementWidth(Type type) {
  type = getElementTypeOrSelf(type);
  if (auto complex = dyn_cast<ComplexType>(type))
    type = complex.getElementType();
  return type.isIntOrFloat() ? type.getIntOrFloatBitWidth() : 64;
}

/// Whether upstream would lower `op`, to something that is not always right.
static bool isUntrusted(Operation *op) {
  if (isa<complex::ComplexDialect>(op->getDialect()))
    return !isa<complex::ConstantOp, complex::CreateOp, complex::ImOp,
                complex::ReOp>(op) &&
           getElementWidth(op->getOperand(0).getType()) < 32;
  if (isa<arith::SIToFPOp, arith::UIToFPOp>(op))
    return getElementTypeOrSelf(op->getResult(0)).isBF16() &&
           getElementWidth(op->getOperand(0).getType()) > 32;
  if (isa<ROCDL::ClusterIdXOp, ROCDL::ClusterIdYOp, ROCDL::ClusterIdZOp>(op))
    return true;
  if (isa<arith::FloorDivSIOp>(op))
    return getElementWidth(op->getResult(0).getType()) > 64;
  if (isa<vector::ContractionOp, vector::MultiDimReductionOp,
          vector::ReductionOp>(op))
    return isa<vector::MaskOp>(op->getParentOp());
  if (auto transfer = dyn_cast<VectorTransferOpInterface>(op);
      transfer && !transfer.getPermutationMap().isMinorIdentity() &&
      (transfer.getMask() || isa<vector::MaskOp>(op->getParentOp())))
    return true;
  if (auto power = dyn_cast<math::FPowIOp>(op))
    return !getElementTypeOrSelf(power.getRhs()).isInteger(32);
  if (isa<vector::LoadOp, vector::MaskedLoadOp, vector::MaskedStoreOp,
          vector::StoreOp, VectorTransferOpInterface,
          affine::AffineVectorLoadOp, affine::AffineVectorStoreOp>(op))
    return llvm::any_of(op->getOperandTypes(), [](Type type) {
      unsigned width = getElementWidth(type);
      return isa<MemRefType>(type) &&
             (width < 8 || !llvm::isPowerOf2_32(width));
    });
  return false;
}

LogicalResult Definer::define(Operation *op) {
  builder.setLoc(op->getLoc());
  builder.setInsertionPoint(op);
  if (isUntrusted(op))
    return refuse(op);
  Type indexType = builder.getIndexType();
  return llvm::TypeSwitch<Operation *, LogicalResult>(op)
      .Case([&](gpu::AllReduceOp reduce) {
        return defineReduction(op, reduce.getOp(), reduce.getValue());
      })
      .Case([&](gpu::SubgroupReduceOp reduce) {
        return defineReduction(
            op, reduce.getOp(),
            {reduce.getValue(),
             constant(indexType, reduce.getClusterSize().value_or(waveSize)),
             constant(indexType, reduce.getClusterStride())});
      })
      .Case([&](gpu::ShuffleOp shuffle) { return defineShuffle(shuffle); })
      .Case([&](gpu::GlobalIdOp id) {
        Value dimension =
            constant(builder.getI32Type(), unsigned(id.getDimension()));
        Value global = callExternal("__ockl_get_global_id",
                                    builder.getI64Type(), dimension);
        Value offset = callExternal("__ockl_get_global_offset",
                                    builder.getI64Type(), dimension);
        return replaceBy<arith::IndexCastOp>(
            op, indexType, arith::SubIOp::create(builder, global, offset));
      })
      .Case<gpu::ClusterBlockIdOp, gpu::ClusterDimBlocksOp, gpu::ClusterDimOp,
            gpu::ClusterIdOp>(
          [&](auto query) { return defineCluster(op, query.getDimension()); })
      .Case<complex::AbsOp, complex::CosOp, complex::DivOp, complex::ExpOp,
            complex::LogOp, complex::SinOp, complex::SqrtOp, complex::TanOp,
            complex::TanhOp>([&](auto) { return defineComplex(op); })
      .Case<complex::ConjOp, complex::NegOp>([&](auto flip) {
        Value re = complex::ReOp::create(builder, flip.getComplex());
        Value im = complex::ImOp::create(builder, flip.getComplex());
        if (isa<complex::NegOp>(op))
          re = arith::NegFOp::create(builder, re);
        im = arith::NegFOp::create(builder, im);
        return replaceBy<complex::CreateOp>(op, flip.getType(), re, im);
      })
      .Case<arith::ExtFOp, arith::TruncFOp>([&](auto cast) {
        if (!op->hasAttr("roundingmode") &&
            getElementWidth(cast.getIn().getType()) > 8 &&
            getElementWidth(cast.getType()) > 8)
          return success();
        return replace(op, convertFloat(cast.getIn(), cast.getType(),
                                        getRoundingMode(op)));
      })
      .Case([&](scf::IndexSwitchOp choice) { return numberCases(choice); })
      .Case([&](index::CeilDivSOp div) {
        return replaceBy<arith::CeilDivSIOp>(op, div.getLhs(), div.getRhs());
      })
      .Case([&](index::FloorDivSOp div) {
        return replaceBy<arith::FloorDivSIOp>(op, div.getLhs(), div.getRhs());
      })
      .Case([&](math::SincosOp both) {
        return replace(op, {math::SinOp::create(builder, both.getOperand()),
                            math::CosOp::create(builder, both.getOperand())});
      })
      .Case([&](math::ClampFOp clamp) {
        Value capped = arith::MinimumFOp::create(builder, clamp.getValue(),
                                                 clamp.getMax());
        return replaceBy<arith::MaximumFOp>(op, capped, clamp.getMin());
      })
      .Default(success());
}

LogicalResult run::defineUntrustedOperations(gpu::GPUModuleOp module,
                                             unsigned waveSize) {
  // The definitions themselves are left to upstream.
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) { ops.push_back(op); });
  Definer definer(module, waveSize);
  return success(llvm::all_of(ops, [&](Operation *op) {
    return op == module || succeeded(definer.define(op));
  }));
}
