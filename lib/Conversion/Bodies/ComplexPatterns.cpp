//===- ComplexPatterns.cpp - Functions of complex numbers -----------------===//
//
// Upstream's formulas overflow, or cancel, long before their results do. The
// device library's do not, so they serve where they exist, and the other
// functions are built from them.
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"
#include "Expansions.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace kabi;
using arith::CmpFPredicate;

namespace {
struct ComplexEmitter : Emitter {
  using Emitter::Emitter;

  std::pair<Value, Value> split(Value z) {
    return {make<complex::ReOp>(z), make<complex::ImOp>(z)};
  }
  Value join(Value re, Value im) {
    return make<complex::CreateOp>(ComplexType::get(re.getType()), re, im);
  }
  /// A real number of the type of `z`.
  Value like(Value z, double value) {
    Type part = cast<ComplexType>(z.getType()).getElementType();
    return join(real(part, value), real(part, 0));
  }
  Value test(CmpFPredicate predicate, Value x, double bound) {
    return make<arith::CmpFOp>(predicate, x, real(x.getType(), bound));
  }
  /// The larger magnitude of the two parts.
  Value measure(Value z) {
    auto [re, im] = split(z);
    Value size = make<math::AbsFOp>(re);
    return make<arith::MaximumFOp>(size, make<math::AbsFOp>(im));
  }
  Value divideParts(Value z, Value divisor) {
    auto [re, im] = split(z);
    re = make<arith::DivFOp>(re, divisor);
    return join(re, make<arith::DivFOp>(im, divisor));
  }
  Value timesI(Value z) {
    auto [re, im] = split(z);
    return join(make<arith::NegFOp>(im), re);
  }
};
} // namespace

static Value expandNeg(ComplexEmitter &emit, complex::NegOp op) {
  return emit.timesI(emit.timesI(op.getComplex()));
}

static Value expandConj(ComplexEmitter &emit, complex::ConjOp op) {
  auto [re, im] = emit.split(op.getComplex());
  return emit.join(re, emit.make<arith::NegFOp>(im));
}

static Value expandAngle(ComplexEmitter &emit, complex::AngleOp op) {
  auto [re, im] = emit.split(op.getComplex());
  return emit.make<math::Atan2Op>(im, re, op.getFastmath());
}

static Value expandEqual(ComplexEmitter &emit, complex::EqualOp op) {
  auto [a, b] = emit.split(op.getLhs());
  auto [c, d] = emit.split(op.getRhs());
  Value reAgrees = emit.make<arith::CmpFOp>(CmpFPredicate::OEQ, a, c);
  return emit.make<arith::AndIOp>(
      reAgrees, emit.make<arith::CmpFOp>(CmpFPredicate::OEQ, b, d));
}

static Value expandNotEqual(ComplexEmitter &emit, complex::NotEqualOp op) {
  return emit.apply<arith::XOrIOp>(
      emit.make<complex::EqualOp>(op.getLhs(), op.getRhs()), 1);
}

static Value expandSign(ComplexEmitter &emit, complex::SignOp op) {
  Value z = op.getComplex(), size = emit.measure(z);
  Value scaled = emit.divideParts(z, size);
  return emit.select(emit.test(CmpFPredicate::OEQ, size, 0), z,
                     emit.divideParts(scaled, emit.make<complex::AbsOp>(
                                                  size.getType(), scaled)));
}

static Value expandRsqrt(ComplexEmitter &emit, complex::RsqrtOp op) {
  Value root = emit.make<complex::SqrtOp>(op.getComplex());
  return emit.make<complex::DivOp>(emit.like(root, 1), root);
}

/// Near zero the real part is `expm1(x) cos(y) - 2 sin(y/2)^2`, where nothing
/// rounds to 1 first.
static Value expandExpm1(ComplexEmitter &emit, complex::Expm1Op op) {
  auto [x, y] = emit.split(op.getComplex());
  auto [re, im] = emit.split(emit.make<complex::ExpOp>(op.getComplex()));
  Type type = x.getType();
  Value sine =
      emit.make<math::SinOp>(emit.make<arith::MulFOp>(y, emit.real(type, 0.5)));
  Value versine =
      emit.make<arith::MulFOp>(sine, emit.make<arith::AddFOp>(sine, sine));
  Value growth = emit.make<math::ExpM1Op>(x);
  Value near = emit.make<arith::SubFOp>(
      emit.make<arith::MulFOp>(growth, emit.make<math::CosOp>(y)), versine);
  Value far = emit.make<arith::SubFOp>(re, emit.real(type, 1));
  Value isNear = emit.test(CmpFPredicate::OLT, emit.make<math::AbsFOp>(x), 1);
  return emit.join(emit.select(isNear, near, far), im);
}

/// Near zero the real part is `log1p(x (2 + x) + y^2) / 2`, likewise.
static Value expandLog1p(ComplexEmitter &emit, complex::Log1pOp op) {
  Value z = op.getComplex();
  auto [x, y] = emit.split(z);
  Type type = x.getType();
  auto [far, angle] = emit.split(emit.make<complex::LogOp>(
      emit.join(emit.make<arith::AddFOp>(x, emit.real(type, 1)), y)));
  Value excess = emit.make<math::FmaOp>(
      y, y, emit.make<math::FmaOp>(x, x, emit.make<arith::AddFOp>(x, x)));
  Value near = emit.make<math::Log1pOp>(excess);
  near = emit.make<arith::MulFOp>(near, emit.real(type, 0.5));
  Value isNear = emit.test(CmpFPredicate::OLT, emit.measure(z), 0.5);
  return emit.join(emit.select(isNear, near, far), angle);
}

static Value expandPow(ComplexEmitter &emit, complex::PowOp op) {
  Value z = op.getLhs(), w = op.getRhs();
  Value power = emit.make<complex::ExpOp>(
      emit.make<complex::MulOp>(w, emit.make<complex::LogOp>(z)));
  // Zero has no logarithm, but has some powers.
  Value isZero = emit.test(CmpFPredicate::OEQ, emit.measure(z), 0);
  Value vanishes = emit.make<arith::AndIOp>(
      isZero, emit.test(CmpFPredicate::OGT, emit.make<complex::ReOp>(w), 0));
  power = emit.select(vanishes, emit.like(z, 0), power);
  Value isOne = emit.test(CmpFPredicate::OEQ, emit.measure(w), 0);
  return emit.select(isOne, emit.like(z, 1), power);
}

static Value expandPowi(ComplexEmitter &emit, complex::PowiOp op) {
  Value z = op.getLhs(), one = emit.like(z, 1), exponent = op.getRhs();
  // Inverting last would turn a power that overflows into NaN instead of zero.
  Value base =
      emit.computeIf(emit.compare(Emitter::Predicate::slt, exponent, 0), z,
                     [&] { return emit.make<complex::DivOp>(one, z); });
  return emit.power(base, emit.make<math::AbsIOp>(exponent), one,
                    [&](Value lhs, Value rhs) {
                      return emit.make<complex::MulOp>(lhs, rhs);
                    });
}

/// `-i log((x + iy) / sqrt(x^2 + y^2))`, which is the same for any positive
/// multiple of x and y.
static Value expandAtan2(ComplexEmitter &emit, complex::Atan2Op op) {
  Value size = emit.measure(op.getLhs());
  size = emit.make<arith::MaximumFOp>(size, emit.measure(op.getRhs()));
  Value iy = emit.timesI(emit.divideParts(op.getLhs(), size));
  Value x = emit.divideParts(op.getRhs(), size);
  Value sum = emit.make<complex::AddOp>(x, iy);
  Value root = emit.make<complex::SqrtOp>(
      emit.make<complex::MulOp>(sum, emit.make<complex::SubOp>(x, iy)));
  return emit.make<complex::NegOp>(emit.timesI(
      emit.make<complex::LogOp>(emit.make<complex::DivOp>(sum, root))));
}

static Value expandBitcast(ComplexEmitter &emit, complex::BitcastOp op) {
  auto getBits = [&](Type type) {
    return emit.getIntegerType(type.getIntOrFloatBitWidth());
  };
  Value bits = op.getOperand();
  if (auto from = dyn_cast<ComplexType>(bits.getType())) {
    IntegerType half = getBits(from.getElementType());
    Type whole = emit.getIntegerType(2 * half.getWidth());
    auto [re, im] = emit.split(bits);
    re = emit.castInteger(emit.castBits(re, half), whole);
    im = emit.castInteger(emit.castBits(im, half), whole);
    bits = emit.make<arith::OrIOp>(
        re, emit.apply<arith::ShLIOp>(im, half.getWidth()));
  }
  auto to = dyn_cast<ComplexType>(op.getType());
  if (!to)
    return emit.castBits(bits, op.getType());
  Type part = to.getElementType();
  IntegerType half = getBits(part);
  bits = emit.castBits(bits, emit.getIntegerType(2 * half.getWidth()));
  Value re = emit.castBits(emit.castInteger(bits, half), part);
  Value high = emit.apply<arith::ShRUIOp>(bits, half.getWidth());
  return emit.join(re, emit.castBits(emit.castInteger(high, half), part));
}

void kabi::populateComplexPatterns(RewritePatternSet &patterns) {
  addExpansions(patterns, expandAngle, expandAtan2, expandBitcast, expandConj,
                expandEqual, expandExpm1, expandLog1p, expandNeg,
                expandNotEqual, expandPow, expandPowi, expandRsqrt, expandSign);
}

namespace {
/// The library passes a complex number as a vector of two.
template <typename OpT>
struct CallLibrary : ConvertOpToLLVMPattern<OpT> {
  explicit CallLibrary(const LLVMTypeConverter &converter)
      : ConvertOpToLLVMPattern<OpT>(converter, /*benefit=*/2) {}

  LogicalResult
  matchAndRewrite(OpT op, typename OpT::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ComplexEmitter emit(op, rewriter);
    Type part = cast<ComplexType>(op->getOperand(0).getType()).getElementType();
    auto pair = VectorType::get(2, part);
    Emitter::Values arguments;
    for (Value operand : op->getOperands()) {
      auto [re, im] = emit.split(operand);
      arguments.push_back(
          emit.make<vector::FromElementsOp>(pair, ValueRange{re, im}));
    }
    bool isReal = op.getType() == part;
    std::string name = ("__ocml_c" + op->getName().stripDialect() + "_f" +
                        Twine(part.getIntOrFloatBitWidth()))
                           .str();
    FailureOr<LLVM::LLVMFuncOp> function = LLVM::lookupOrCreateFn(
        rewriter, op->template getParentOfType<gpu::GPUModuleOp>(), name,
        SmallVector<Type>(arguments.size(), pair), isReal ? part : pair);
    if (failed(function))
      return failure();
    Value result = emit.make<LLVM::CallOp>(*function, arguments);
    if (!isReal) {
      Value re = emit.make<vector::ExtractOp>(result, 0);
      Value im = emit.make<vector::ExtractOp>(result, 1);
      // On an axis, the library multiplies zero by a factor that may overflow.
      auto keepZero = [&](Value given, Value computed) {
        return emit.select(emit.test(CmpFPredicate::OEQ, given, 0), given,
                           computed);
      };
      if (isa<complex::ExpOp>(op))
        im = keepZero(emit.make<complex::ImOp>(op->getOperand(0)), im);
      if (isa<complex::SinOp>(op))
        re = keepZero(emit.make<complex::ReOp>(op->getOperand(0)), re);
      result = emit.join(re, im);
    }
    rewriter.replaceOp(op, result);
    return success();
  }
};
} // namespace

void kabi::populateComplexLibraryPatterns(RewritePatternSet &patterns,
                                          const LLVMTypeConverter &converter) {
  patterns.add<CallLibrary<complex::AbsOp>, CallLibrary<complex::CosOp>,
               CallLibrary<complex::DivOp>, CallLibrary<complex::ExpOp>,
               CallLibrary<complex::LogOp>, CallLibrary<complex::SinOp>,
               CallLibrary<complex::SqrtOp>, CallLibrary<complex::TanOp>,
               CallLibrary<complex::TanhOp>>(converter);
}
