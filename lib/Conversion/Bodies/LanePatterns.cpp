//===- LanePatterns.cpp - Collectives of one wave -------------------------===//

#include "Expansions.h"
#include "Wave.h"
#include "kabi/Dialect/TypeLayout.h"
#include "mlir/Dialect/AMDGPU/IR/AMDGPUDialect.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace kabi;
using Predicate = Emitter::Predicate;

namespace {
template <typename OpT>
struct LanePattern : OpRewritePattern<OpT> {
  LanePattern(MLIRContext *context, TargetAttr target,
              PatternBenefit benefit = 1)
      : OpRewritePattern<OpT>(context, benefit), target(target) {}

  TargetAttr target;
};

/// Upstream's `valid` overlooks lanes below the first and past `width`.
struct ExpandShuffle : LanePattern<gpu::ShuffleOp> {
  using LanePattern::LanePattern;

  LogicalResult matchAndRewrite(gpu::ShuffleOp op,
                                PatternRewriter &rewriter) const override {
    Emitter emit(op, rewriter);
    Wave wave(emit, target);
    Value lane = wave.getLane(), source = op.getOffset();
    if (op.getMode() == gpu::ShuffleMode::XOR)
      source = emit.make<arith::XOrIOp>(lane, source);
    else if (op.getMode() == gpu::ShuffleMode::UP)
      source = emit.make<arith::SubIOp>(lane, source);
    else if (op.getMode() == gpu::ShuffleMode::DOWN)
      source = emit.make<arith::AddIOp>(lane, source);

    Value width = emit.apply<arith::MinUIOp>(op.getWidth(),
                                             target.getEffectiveWaveSize());
    Value takesPart = emit.compare(Predicate::ult, lane, width);
    // What is not valid is unspecified. Programs written for upstream expect
    // further segments of `width` lanes, and their own value past the end.
    Value last = emit.apply<arith::SubIOp>(width, 1);
    last = emit.select(takesPart, last, emit.make<arith::OrIOp>(lane, last));
    Value inRange = emit.compare(Predicate::ule, source, last);
    rewriter.replaceOp(
        op, {wave.read(op.getValue(), emit.select(inRange, source, lane)),
             emit.make<arith::AndIOp>(takesPart, inRange)});
    return success();
  }
};

/// A constant butterfly over a whole wave has instructions that take no
/// address.
struct ExpandButterfly : LanePattern<gpu::ShuffleOp> {
  using LanePattern::LanePattern;

  LogicalResult matchAndRewrite(gpu::ShuffleOp op,
                                PatternRewriter &rewriter) const override {
    APInt offset, width;
    if (op.getMode() != gpu::ShuffleMode::XOR ||
        !matchPattern(op.getOffset(), m_ConstantInt(&offset)) ||
        !matchPattern(op.getWidth(), m_ConstantInt(&width)) ||
        width.ult(target.getEffectiveWaveSize()))
      return rewriter.notifyMatchFailure(op, "is no constant butterfly");
    bool swapsRows = target.getChipInfo().processor == "gfx950" &&
                     (offset == 16 || offset == 32);
    if (!swapsRows && offset.uge(32))
      return rewriter.notifyMatchFailure(op, "is beyond a swizzle's reach");

    Emitter emit(op, rewriter);
    uint32_t bits = offset.getZExtValue();
    auto move = [&](Value dword) {
      Type type = dword.getType();
      return swapsRows ? emit.make<amdgpu::PermlaneSwapOp>(type, dword, bits)
                       : emit.make<amdgpu::SwizzleBitModeOp>(
                             type, dword, /*and_mask=*/31, /*or_mask=*/0, bits);
    };
    rewriter.replaceOp(op, {Wave(emit, target).moveDwords(op.getValue(), move),
                            emit.integer(emit.getI1Type(), 1)});
    return success();
  }
};

struct ExpandRotate : LanePattern<gpu::RotateOp> {
  using LanePattern::LanePattern;

  LogicalResult matchAndRewrite(gpu::RotateOp op,
                                PatternRewriter &rewriter) const override {
    Emitter emit(op, rewriter);
    Wave wave(emit, target);
    int64_t reach = op.getWidth() - 1;
    Value lane = wave.getLane();
    Value moved = emit.apply<arith::AddIOp>(lane, op.getOffset());
    Value source =
        emit.make<arith::OrIOp>(emit.apply<arith::AndIOp>(moved, reach),
                                emit.apply<arith::AndIOp>(lane, ~reach));
    rewriter.replaceOp(op, {wave.read(op.getValue(), source, reach),
                            emit.compare(Predicate::ule, lane, reach)});
    return success();
  }
};

/// The backend reads a lane only for types that fill their registers.
struct ExpandBroadcast : LanePattern<gpu::SubgroupBroadcastOp> {
  using LanePattern::LanePattern;

  LogicalResult matchAndRewrite(gpu::SubgroupBroadcastOp op,
                                PatternRewriter &rewriter) const override {
    auto vector = dyn_cast<VectorType>(op.getType());
    if (vector &&
        (vector.getRank() != 1 || !vector.getElementType().isIntOrFloat()))
      return scalarize(op, rewriter);
    Emitter emit(op, rewriter);
    if (isa<ComplexType>(op.getType())) {
      // The complex dialect need not be loaded for its type to be used.
      Value parts = emit.make<UnrealizedConversionCastOp>(
          getTypeLayout(op.getType()).storage, op.getSrc());
      for (int64_t i : {0, 1}) {
        Value part = emit.make<gpu::SubgroupBroadcastOp>(
            emit.make<LLVM::ExtractValueOp>(parts, i), op.getLane(),
            op.getBroadcastType());
        parts = emit.make<LLVM::InsertValueOp>(parts, part, i);
      }
      rewriter.replaceOpWithNewOp<UnrealizedConversionCastOp>(op, op.getType(),
                                                              parts);
      return success();
    }
    if (!getElementTypeOrSelf(op.getType()).isSignlessIntOrFloat())
      return rewriter.notifyMatchFailure(op, "is of a whole register or two");
    auto move = [&](Value dword) {
      Type type = dword.getType();
      return op.getLane()
                 ? emit.make<ROCDL::ReadlaneOp>(type, dword, op.getLane())
                 : emit.make<ROCDL::ReadfirstlaneOp>(type, dword);
    };
    rewriter.replaceOp(op, Wave(emit, target).moveDwords(op.getSrc(), move));
    return success();
  }
};

/// Upstream's butterfly takes in whatever inactive lanes hold.
struct ExpandSubgroupReduce : LanePattern<gpu::SubgroupReduceOp> {
  using LanePattern::LanePattern;

  LogicalResult matchAndRewrite(gpu::SubgroupReduceOp op,
                                PatternRewriter &rewriter) const override {
    Emitter emit(op, rewriter);
    auto combine = [&](Value lhs, Value rhs) {
      return vector::makeArithReduction(
          emit, op.getLoc(), gpu::convertReductionKind(op.getOp()), lhs, rhs);
    };
    unsigned count =
        op.getClusterSize().value_or(target.getEffectiveWaveSize());
    rewriter.replaceOp(op, Wave(emit, target)
                               .reduce(op.getValue(), combine, op.getUniform(),
                                       count, op.getClusterStride()));
    return success();
  }
};
} // namespace

void kabi::populateLanePatterns(RewritePatternSet &patterns,
                                TargetAttr target) {
  patterns
      .add<ExpandBroadcast, ExpandRotate, ExpandShuffle, ExpandSubgroupReduce>(
          patterns.getContext(), target);
  patterns.add<ExpandButterfly>(patterns.getContext(), target, /*benefit=*/2);
}
