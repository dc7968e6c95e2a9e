//===- Emitter.h - Shorthand for expanding operations -----------*- C++ -*-===//

#ifndef KABI_LIB_CONVERSION_BODIES_EMITTER_H
#define KABI_LIB_CONVERSION_BODIES_EMITTER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/PatternMatch.h"

namespace kabi {

/// Builds arithmetic on scalars, or on each element of vectors, before an
/// operation and at its location.
class Emitter : public mlir::ImplicitLocOpBuilder {
public:
  using Predicate = mlir::arith::CmpIPredicate;
  using Values = llvm::SmallVector<mlir::Value>;

  Emitter(mlir::Operation *op, const mlir::OpBuilder &builder)
      : ImplicitLocOpBuilder(op->getLoc(), builder) {
    setInsertionPoint(op);
  }

  template <typename OpT, typename... Arguments>
  mlir::Value make(Arguments &&...arguments) {
    return OpT::create(*this, std::forward<Arguments>(arguments)...)
        ->getResult(0);
  }

  /// Applies a binary integer operation to `lhs` and a constant.
  template <typename OpT>
  mlir::Value apply(mlir::Value lhs, int64_t rhs) {
    return make<OpT>(lhs, integer(lhs.getType(), rhs));
  }

  mlir::Value compare(Predicate predicate, mlir::Value lhs, mlir::Value rhs) {
    return make<mlir::arith::CmpIOp>(predicate, lhs, rhs);
  }
  mlir::Value compare(Predicate predicate, mlir::Value lhs, int64_t rhs) {
    return compare(predicate, lhs, integer(lhs.getType(), rhs));
  }
  mlir::Value select(mlir::Value condition, mlir::Value yes, mlir::Value no) {
    return make<mlir::arith::SelectOp>(condition, yes, no);
  }

  /// A constant, cut to the width of `type`.
  mlir::Value integer(mlir::Type type, int64_t value);
  mlir::Value real(mlir::Type type, double value);

  /// Casts integers or indices to the type `element`.
  mlir::Value castInteger(mlir::Value value, mlir::Type element,
                          bool isSigned = false);
  /// Extends or truncates floats to the type `element`.
  mlir::Value castFloat(mlir::Value value, mlir::Type element);
  mlir::Value castBits(mlir::Value value, mlir::Type element);

  /// Returns `compute()` where `condition` holds, and else `otherwise` without
  /// running it.
  mlir::Value computeIf(mlir::Value condition, mlir::Value otherwise,
                        llvm::function_ref<mlir::Value()> compute);
  /// Applies `step` to `state` until its last value, an integer, is zero.
  Values repeat(mlir::ValueRange state,
                llvm::function_ref<Values(mlir::ValueRange)> step);
  /// Raises `base` to the unsigned, scalar `exponent` by repeated squaring.
  mlir::Value
  power(mlir::Value base, mlir::Value exponent, mlir::Value one,
        llvm::function_ref<mlir::Value(mlir::Value, mlir::Value)> multiply);
};

/// Returns `element`, or a vector of it if `type` is one.
mlir::Type withElement(mlir::Type type, mlir::Type element);

/// Visits the indices of `shape` in row-major order.
void forEachPosition(llvm::ArrayRef<int64_t> shape,
                     llvm::function_ref<void(llvm::ArrayRef<int64_t>)> visit);

/// Repeats the elementwise `op` for each element of its vectors.
Emitter::Values scalarize(Emitter &emit, mlir::Operation *op);

/// Unlike upstream's function patterns, this one may capture, and may match an
/// interface.
template <typename OpT,
          typename Base =
              std::conditional_t<mlir::detail::IsInterface<OpT>::value,
                                 mlir::OpInterfaceRewritePattern<OpT>,
                                 mlir::OpRewritePattern<OpT>>>
struct FunctionPattern : Base {
  using Function =
      std::function<mlir::LogicalResult(OpT, mlir::PatternRewriter &)>;

  FunctionPattern(mlir::MLIRContext *context, mlir::PatternBenefit benefit,
                  Function function)
      : Base(context, benefit), function(std::move(function)) {}

  mlir::LogicalResult
  matchAndRewrite(OpT op, mlir::PatternRewriter &rewriter) const override {
    return function(op, rewriter);
  }

  Function function;
};

/// Adds a pattern that replaces each `OpT` by the value or values that `expand`
/// builds before it, given `extras`. Where `expand` does not apply, it builds
/// nothing and returns `{}`.
template <typename Result, typename EmitterT, typename OpT, typename... Extras>
void addExpansion(mlir::RewritePatternSet &patterns,
                  Result (*expand)(EmitterT &, OpT, Extras...),
                  mlir::PatternBenefit benefit = 1, Extras... extras) {
  auto rewrite = [=](OpT op, mlir::PatternRewriter &rewriter) {
    EmitterT emit(op, rewriter);
    Emitter::Values results{expand(emit, op, extras...)};
    if (results.empty() || !results.front())
      return mlir::failure();
    rewriter.replaceOp(op, results);
    return mlir::success();
  };
  patterns.add<FunctionPattern<OpT>>(patterns.getContext(), benefit, rewrite);
}

template <typename... Functions>
void addExpansions(mlir::RewritePatternSet &patterns, Functions... functions) {
  (addExpansion(patterns, functions), ...);
}

} // namespace kabi

#endif // KABI_LIB_CONVERSION_BODIES_EMITTER_H
