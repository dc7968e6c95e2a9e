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

/// Upstream's `valid` overlooks lanes below the first and past `width`.
static Emitter::Values expandShuffle(Emitter &emit, gpu::ShuffleOp op,
                                     TargetAttr target) {
  Wave wave(emit, target);
  Value lane = wave.getLane(), source = op.getOffset();
  if (op.getMode() == gpu::ShuffleMode::XOR)
    source = emit.make<arith::XOrIOp>(lane, source);
  else if (op.getMode() == gpu::ShuffleMode::UP)
    source = emit.make<arith::SubIOp>(lane, source);
  else if (op.getMode() == gpu::ShuffleMode::DOWN)
    source = emit.make<arith::AddIOp>(lane, source);

  Value width =
      emit.apply<arith::MinUIOp>(op.getWidth(), target.getEffectiveWaveSize());
  Value takesPart = emit.compare(Predicate::ult, lane, width);
  // What is not valid is unspecified. Programs written for upstream expect
  // further segments of `width` lanes, and their own value past the end.
  Value last = emit.apply<arith::SubIOp>(width, 1);
  last = emit.select(takesPart, last, emit.make<arith::OrIOp>(lane, last));
  Value inRange = emit.compare(Predicate::ule, source, last);
  return {wave.read(op.getValue(), emit.select(inRange, source, lane)),
          emit.make<arith::AndIOp>(takesPart, inRange)};
}

/// A constant butterfly over a whole wave has instructions that take no
/// address.
static Emitter::Values expandButterfly(Emitter &emit, gpu::ShuffleOp op,
                                       TargetAttr target) {
  APInt offset, width;
  if (op.getMode() != gpu::ShuffleMode::XOR ||
      !matchPattern(op.getOffset(), m_ConstantInt(&offset)) ||
      !matchPattern(op.getWidth(), m_ConstantInt(&width)) ||
      width.ult(target.getEffectiveWaveSize()))
    return {}; // It is no constant butterfly.
  bool swapsRows = target.getChipInfo().processor == "gfx950" &&
                   (offset == 16 || offset == 32);
  if (!swapsRows && offset.uge(32))
    return {}; // It is beyond a swizzle's reach.

  uint32_t bits = offset.getZExtValue();
  auto move = [&](Value dword) {
    Type type = dword.getType();
    return swapsRows ? emit.make<amdgpu::PermlaneSwapOp>(type, dword, bits)
                     : emit.make<amdgpu::SwizzleBitModeOp>(
                           type, dword, /*and_mask=*/31, /*or_mask=*/0, bits);
  };
  return {Wave(emit, target).moveDwords(op.getValue(), move),
          emit.integer(emit.getI1Type(), 1)};
}

static Emitter::Values expandRotate(Emitter &emit, gpu::RotateOp op,
                                    TargetAttr target) {
  Wave wave(emit, target);
  int64_t reach = op.getWidth() - 1;
  Value lane = wave.getLane();
  Value moved = emit.apply<arith::AddIOp>(lane, op.getOffset());
  Value source =
      emit.make<arith::OrIOp>(emit.apply<arith::AndIOp>(moved, reach),
                              emit.apply<arith::AndIOp>(lane, ~reach));
  return {wave.read(op.getValue(), source, reach),
          emit.compare(Predicate::ule, lane, reach)};
}

/// The backend reads a lane only for types that fill their registers.
static Value expandBroadcast(Emitter &emit, gpu::SubgroupBroadcastOp op,
                             TargetAttr target) {
  auto vector = dyn_cast<VectorType>(op.getType());
  if (vector &&
      (vector.getRank() != 1 || !vector.getElementType().isIntOrFloat()))
    return scalarize(emit, op).front();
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
    return emit.make<UnrealizedConversionCastOp>(op.getType(), parts);
  }
  if (!getElementTypeOrSelf(op.getType()).isSignlessIntOrFloat())
    return {}; // It is of a whole register or two.
  auto move = [&](Value dword) {
    Type type = dword.getType();
    return op.getLane()
               ? emit.make<ROCDL::ReadlaneOp>(type, dword, op.getLane())
               : emit.make<ROCDL::ReadfirstlaneOp>(type, dword);
  };
  return Wave(emit, target).moveDwords(op.getSrc(), move);
}

/// Upstream's butterfly takes in whatever inactive lanes hold.
static Value expandSubgroupReduce(Emitter &emit, gpu::SubgroupReduceOp op,
                                  TargetAttr target) {
  auto combine = [&](Value lhs, Value rhs) {
    return vector::makeArithReduction(
        emit, op.getLoc(), gpu::convertReductionKind(op.getOp()), lhs, rhs);
  };
  unsigned count = op.getClusterSize().value_or(target.getEffectiveWaveSize());
  return Wave(emit, target)
      .reduce(op.getValue(), combine, op.getUniform(), count,
              op.getClusterStride());
}

void kabi::populateLanePatterns(RewritePatternSet &patterns,
                                TargetAttr target) {
  addExpansion(patterns, expandBroadcast, /*benefit=*/1, target);
  addExpansion(patterns, expandRotate, /*benefit=*/1, target);
  addExpansion(patterns, expandShuffle, /*benefit=*/1, target);
  addExpansion(patterns, expandSubgroupReduce, /*benefit=*/1, target);
  addExpansion(patterns, expandButterfly, /*benefit=*/2, target);
}
