//===- Wave.cpp - Moving values between the lanes of a wave ---------------===//

#include "Wave.h"

#include "kabi/Dialect/KABIOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace kabi;
using Predicate = Emitter::Predicate;

constexpr unsigned halfSize = 32;

Wave::Wave(Emitter &emit, TargetAttr target)
    : emit(emit), size(target.getEffectiveWaveSize()) {
  permutesHalvesApart = target.getChipInfo().getPermuteSpan(size) < size;
}

Value Wave::getLane() {
  return emit.castInteger(emit.make<gpu::LaneIdOp>(emit.getIndexAttr(size)),
                          emit.getI32Type());
}

Value Wave::ballot(Value condition) {
  return emit.make<ROCDL::BallotOp>(emit.getIntegerType(size), condition);
}

Value Wave::getActiveLanes() {
  return ballot(emit.integer(emit.getI1Type(), 1));
}

Value Wave::findLowest(Value lanes) {
  return emit.castInteger(emit.make<LLVM::CountTrailingZerosOp>(
                              lanes.getType(), lanes, /*is_zero_poison=*/false),
                          emit.getI32Type());
}

Value Wave::getFirstLane() { return findLowest(getActiveLanes()); }

Value Wave::moveDwords(Value value, function_ref<Value(Value)> move) {
  auto reinterpret = [&](Value bits, Type type) {
    return emit.createOrFold<LLVM::BitcastOp>(type, bits);
  };
  Type element = getElementTypeOrSelf(value);
  unsigned width = element.getIntOrFloatBitWidth();
  Value integers = emit.castBits(value, emit.getIntegerType(width));
  if (auto vector = dyn_cast<VectorType>(value.getType()))
    width *= vector.getNumElements();
  int64_t count = llvm::divideCeil(width, 32);
  Type exact = emit.getIntegerType(width),
       padded = emit.getIntegerType(32 * count);

  Value bits = emit.castInteger(reinterpret(integers, exact), padded);
  if (count == 1) {
    bits = move(bits);
  } else {
    Value dwords = reinterpret(bits, VectorType::get(count, emit.getI32Type()));
    Emitter::Values moved;
    for (int64_t i = 0; i < count; ++i)
      moved.push_back(move(emit.make<vector::ExtractOp>(dwords, i)));
    bits = reinterpret(
        emit.make<vector::FromElementsOp>(dwords.getType(), moved), padded);
  }
  return emit.castBits(
      reinterpret(emit.castInteger(bits, exact), integers.getType()), element);
}

/// Serves the lanes whose source is in the other half, one source at a time.
Value Wave::readOtherHalf(Value value, Value source, Value fromOwnHalf) {
  auto readLane = [&](Value dword, Value lane) {
    return emit.make<ROCDL::ReadlaneOp>(dword.getType(), dword, lane);
  };
  Value half = emit.apply<arith::AndIOp>(
      emit.make<arith::XOrIOp>(source, getLane()), halfSize);
  return emit.repeat(
      {fromOwnHalf, ballot(emit.compare(Predicate::ne, half, 0))},
      [&](ValueRange state) -> Emitter::Values {
        Value waiting = state[1], lane = readLane(source, findLowest(waiting));
        Value offered = moveDwords(
            value, [&](Value dword) { return readLane(dword, lane); });
        Value isOther = emit.compare(Predicate::ne, source, lane);
        return {emit.select(isOther, state[0], offered),
                emit.make<arith::AndIOp>(waiting, ballot(isOther))};
      })[0];
}

Value Wave::read(Value value, Value source, unsigned reach) {
  Value address = emit.apply<arith::ShLIOp>(source, 2);
  Value result = moveDwords(value, [&](Value dword) {
    return emit.make<ROCDL::DsBpermuteOp>(dword.getType(), address, dword);
  });
  if (!permutesHalvesApart || !(reach & halfSize))
    return result;
  return readOtherHalf(value, emit.apply<arith::AndIOp>(source, size - 1),
                       result);
}

/// Whether the kernel around `block` is known to leave no wave partly empty.
static bool fillsItsWaves(Block *block, unsigned waveSize) {
  auto kernel = block->getParent()->getParentOfType<KernelOp>();
  if (!kernel || !hasUniformGroups(kernel))
    return false;
  auto sizes = kernel->getAttrOfType<DenseI32ArrayAttr>(
      gpu::GPUDialect::KnownBlockSizeAttrHelper::getNameStr());
  return sizes &&
         llvm::product_of(sizes.asArrayRef(), int64_t(1)) % waveSize == 0;
}

/// Before each step, the active lanes of a block all hold its total. So a lane
/// may ask any active lane of the block next to its own, if there is one.
Value Wave::reduce(Value value, Combiner combine, bool isUniform,
                   unsigned count, unsigned stride) {
  Block *block = emit.getInsertionBlock();
  isUniform |= block->isEntryBlock() && isa<KernelOp>(block->getParentOp());
  if (isUniform && fillsItsWaves(block, size)) {
    for (unsigned bit = stride; bit < count * stride; bit *= 2)
      value = combine(value, emit.make<gpu::ShuffleOp>(value, bit, size,
                                                       gpu::ShuffleMode::XOR));
    return value;
  }

  Value lane = getLane(), active = getActiveLanes();
  Type maskType = active.getType();
  uint64_t blockLanes = 1;
  for (unsigned bit = stride; bit < count * stride; bit *= 2) {
    int64_t bitsInBlock = bit - stride;
    Value source = emit.apply<arith::AndIOp>(
        emit.apply<arith::XOrIOp>(lane, bit), ~bitsInBlock);
    Value exists;
    if (isUniform) {
      Value end = emit.make<LLVM::CtPopOp>(active);
      exists = emit.compare(Predicate::ult, source,
                            emit.castInteger(end, source.getType()));
    } else {
      Value partners = emit.apply<arith::AndIOp>(
          emit.make<arith::ShRUIOp>(active, emit.castInteger(source, maskType)),
          static_cast<int64_t>(blockLanes));
      exists = emit.compare(Predicate::ne, partners, 0);
      source = emit.make<arith::AddIOp>(source, findLowest(partners));
    }
    Value other = read(value, source, bit | bitsInBlock);
    value =
        emit.computeIf(exists, value, [&] { return combine(value, other); });
    blockLanes |= blockLanes << bit;
  }
  return value;
}
