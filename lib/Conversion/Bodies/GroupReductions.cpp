//===- GroupReductions.cpp - Expanding gpu.all_reduce ---------------------===//
//
// Each wave leaves its total in LDS. After a barrier, every work-item combines
// the totals in the order of their waves, so that all get the same bits.
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "Wave.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace kabi;
using Predicate = Emitter::Predicate;

static Value combine(Emitter &emit, gpu::AllReduceOp op, Value lhs, Value rhs) {
  if (std::optional<gpu::AllReduceOperation> kind = op.getOp())
    return vector::makeArithReduction(
        emit, op.getLoc(), gpu::convertReductionKind(*kind), lhs, rhs);

  auto copy = scf::ExecuteRegionOp::create(emit, op.getType());
  IRMapping mapping;
  mapping.map(op.getBody().getArguments(), ArrayRef{lhs, rhs});
  op.getBody().cloneInto(&copy.getRegion(), mapping);
  for (Block &block : copy.getRegion()) {
    if (auto yield = dyn_cast<gpu::YieldOp>(block.getTerminator())) {
      OpBuilder builder(yield);
      scf::YieldOp::create(builder, yield.getLoc(), yield.getValues());
      yield.erase();
    }
  }
  return copy.getResult(0);
}

/// Whether the work-items that go past `op` end without meeting a barrier. The
/// hardware then stops waiting for them.
static bool isLastMeeting(gpu::AllReduceOp op) {
  Operation *outermost = op;
  while (isa<scf::IfOp, scf::IndexSwitchOp>(outermost->getParentOp()))
    outermost = outermost->getParentOp();
  auto kernel = dyn_cast<KernelOp>(outermost->getParentOp());
  if (!kernel || outermost->getBlock()->isReachable(outermost->getBlock()))
    return false;
  auto mayWait = [&](Operation *other) {
    bool waits = isa<gpu::AllReduceOp, CallOpInterface, LLVM::CallIntrinsicOp,
                     LLVM::InlineAsmOp>(other) ||
                 other->getName().getStringRef().contains("barrier");
    return waits && other != op ? WalkResult::interrupt()
                                : WalkResult::advance();
  };
  // What the entry block does beforehand is over by then.
  bool isInEntry = outermost->getBlock()->isEntryBlock();
  for (Operation &other : kernel.getBody().getOps())
    if (!(other.getBlock()->isEntryBlock() &&
          (!isInEntry || other.isBeforeInBlock(outermost))) &&
        other.walk(mayWait).wasInterrupted())
      return false;
  return true;
}

namespace {
class GroupReducer {
public:
  GroupReducer(gpu::GPUModuleOp module, TargetAttr target)
      : symbols(module), target(target) {}

  void expand(gpu::AllReduceOp op, bool isForWholeGroup);

private:
  Value getShared(Emitter &emit, Operation *user, ArrayRef<int64_t> shape,
                  Type element);

  SymbolTable symbols;
  TargetAttr target;
  /// The reductions of one function take turns with its memory.
  DenseMap<std::pair<Operation *, Type>, StringAttr> globals;
};
} // namespace

Value GroupReducer::getShared(Emitter &emit, Operation *user,
                              ArrayRef<int64_t> shape, Type element) {
  auto type = MemRefType::get(
      shape, element, AffineMap(),
      emit.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup));
  auto function = user->getParentOfType<FunctionOpInterface>();
  StringAttr &name = globals[{function, type}];
  if (!name) {
    OpBuilder detached(emit.getContext());
    name = symbols.insert(
        memref::GlobalOp::create(
            detached, user->getLoc(), ("__reduce_" + function.getName()).str(),
            emit.getStringAttr("private"), type, emit.getUnitAttr(),
            /*constant=*/false, /*alignment=*/nullptr),
        function->getIterator());
  }
  return emit.make<memref::GetGlobalOp>(type, name);
}

void GroupReducer::expand(gpu::AllReduceOp op, bool isForWholeGroup) {
  Emitter emit(op, OpBuilder(op));
  Wave wave(emit, target);
  Type i32 = emit.getI32Type(), index = emit.getIndexType();
  unsigned waveSize = target.getEffectiveWaveSize();
  Value totals = getShared(emit, op, maxGroupSize / waveSize, op.getType());
  Value total = wave.reduce(
      op.getValue(),
      [&](Value lhs, Value rhs) { return combine(emit, op, lhs, rhs); },
      isForWholeGroup, waveSize);

  // If some waves may stay away, those that come set their bit here.
  Value roll;
  if (!isForWholeGroup) {
    roll = getShared(emit, op, {}, i32);
    memref::StoreOp::create(emit, emit.integer(i32, 0), roll);
    gpu::BarrierOp::create(emit);
  }
  Value id = emit.make<gpu::SubgroupIdOp>(/*upper_bound=*/nullptr);
  Value leader = isForWholeGroup ? emit.integer(i32, 0) : wave.getFirstLane();
  auto publish = scf::IfOp::create(
      emit, emit.compare(Predicate::eq, wave.getLane(), leader));
  emit.setInsertionPointToStart(publish.thenBlock());
  memref::StoreOp::create(emit, total, totals, id);
  if (roll) {
    Value bit = emit.make<arith::ShLIOp>(emit.integer(i32, 1),
                                         emit.castInteger(id, i32));
    memref::AtomicRMWOp::create(emit, arith::AtomicRMWKind::ori, bit, roll,
                                ValueRange());
  }
  emit.setInsertionPoint(op);
  gpu::BarrierOp::create(emit);

  Value waves;
  if (roll) {
    waves = emit.make<memref::LoadOp>(roll);
  } else {
    Value count = emit.make<gpu::NumSubgroupsOp>(/*upper_bound=*/nullptr);
    waves = emit.make<arith::ShRUIOp>(
        emit.integer(i32, -1),
        emit.make<arith::SubIOp>(emit.integer(i32, 32),
                                 emit.castInteger(count, i32)));
  }
  auto takeNext = [&](Value pending) -> Emitter::Values {
    Value next = emit.make<LLVM::CountTrailingZerosOp>(i32, pending,
                                                       /*is_zero_poison=*/true);
    return {emit.make<memref::LoadOp>(totals, emit.castInteger(next, index)),
            emit.make<arith::AndIOp>(pending,
                                     emit.apply<arith::SubIOp>(pending, 1))};
  };
  Value result = emit.repeat(takeNext(waves), [&](ValueRange state) {
    Emitter::Values next = takeNext(state[1]);
    next[0] = combine(emit, op, state[0], next[0]);
    return next;
  })[0];
  // No wave may begin another reduction while one still reads these totals.
  if (isForWholeGroup)
    gpu::BarrierOp::create(emit);
  op.replaceAllUsesWith(result);
  op.erase();
}

LogicalResult kabi::expandGroupReductions(gpu::GPUModuleOp module,
                                          TargetAttr target) {
  // Expanding one reduction would hide from the next that its result is shared.
  SmallVector<std::pair<gpu::AllReduceOp, bool>> reductions;
  WalkResult result = module.walk([&](gpu::AllReduceOp op) -> WalkResult {
    bool isForWholeGroup = op.getUniform() || isReachedByWholeGroups(op);
    if (!isForWholeGroup && !isLastMeeting(op))
      return op.emitOpError(
          "may be skipped by work-items that then wait at another barrier; "
          "mark it 'uniform' if all of a group or none reach it");
    reductions.emplace_back(op, isForWholeGroup);
    return success();
  });
  if (result.wasInterrupted() || reductions.empty())
    return failure(result.wasInterrupted());
  GroupReducer reducer(module, target);
  for (auto [op, isForWholeGroup] : reductions)
    reducer.expand(op, isForWholeGroup);
  return success();
}
