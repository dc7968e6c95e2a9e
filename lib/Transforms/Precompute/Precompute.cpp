//===- Precompute.cpp - Choosing what the host computes -------------------===//

#include "MinimumCut.h"
#include "Steps.h"
#include "kabi/Dialect/Builders.h"
#include "kabi/Dialect/Signature.h"
#include "kabi/Transforms/Analysis/Accesses.h"
#include "kabi/Transforms/Driver.h"
#include "kabi/Transforms/Passes.h"
#include "kabi/Transforms/Patterns.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/CSE.h"
#include "llvm/ADT/MapVector.h"

namespace kabi {
#define GEN_PASS_DEF_PRECOMPUTEPASS
#include "kabi/Transforms/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

#define DEBUG_TYPE "kabi-precompute"
ALWAYS_ENABLED_STATISTIC(numComputed, "Values that the host computes");
ALWAYS_ENABLED_STATISTIC(numShared, "Upper halves that hold another value");
ALWAYS_ENABLED_STATISTIC(numGuarded, "Kernels with a fast path");

/// Prices are in halves of an instruction, so that none is a tie. A dword must
/// save three instructions, or one if it is spare.
static constexpr unsigned instructionPrice = 2, dwordPrice = 5, sparePrice = 1;
/// A smaller saving is lost in the changes of the backend's schedule.
static constexpr unsigned minSaving = 8;
/// Choosing takes quadratic time.
static constexpr size_t maxOperations = 2000;

/// The low half of an argument can be passed, and shared, without the host's
/// help.
static LogicalResult readLowHalf(LLVM::TruncOp trunc,
                                 PatternRewriter &rewriter) {
  auto read = trunc.getArg().getDefiningOp<ReadOp>();
  if (!read || !read.getType().isInteger(64) || !trunc.getType().isInteger(32))
    return failure();
  rewriter.replaceOpWithNewOp<ReadOp>(trunc, trunc.getType(), read.getIndex(),
                                      read.getOffset());
  return success();
}

static LogicalResult lowerLog2(Log2Op op, PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  unsigned width = op.getType().getWidth();
  Value one = createInteger(rewriter, loc, width, 1);
  Value below = LLVM::SubOp::create(
      rewriter, loc, LLVM::UMaxOp::create(rewriter, loc, op.getValue(), one),
      one);
  Value zeros = LLVM::CountLeadingZerosOp::create(
      rewriter, loc, op.getType(), below, /*is_zero_poison=*/false);
  rewriter.replaceOpWithNewOp<LLVM::SubOp>(
      op, createInteger(rewriter, loc, width, width), zeros);
  return success();
}

namespace {
using Operations = SetVector<Operation *>;

struct Choice {
  /// What the device reads or computes, and the part of it that it reads.
  Operations needed, passed;
  /// Of the operations that stay on the device.
  unsigned cost = 0;
};

class Chooser {
public:
  explicit Chooser(KernelOp kernel);

  /// Replaces the chosen operations. Some that are left are then dead.
  LogicalResult run();

private:
  unsigned getPaths(OpOperand &use) const;
  bool isRoot(Operation *op, BodyOp::Path path) const;
  Choice choose(BodyOp::Path path, const Operations &passed,
                unsigned price) const;
  SmallVector<Operation *> findSpare(const Operations &general) const;
  Value read(Operation *op, uint32_t step, OpBuilder &builder);
  void bundle(ArrayRef<Operation *> amounts, OpBuilder &builder);
  Value share(Operation *wide, uint32_t step, OpBuilder &builder);

  KernelOp kernel;
  GuardOp guard;
  /// The operations that the host could compute, each after its operands.
  llvm::MapVector<Operation *, unsigned> uniform;
  /// The paths of the kernel that need the others.
  DenseMap<Operation *, unsigned> paths;
  StepTable table;
};
} // namespace

static unsigned countDwords(Operation *op) {
  return llvm::divideCeil(op->getResult(0).getType().getIntOrFloatBitWidth(),
                          32);
}

/// Whether the dwords of `op` are in the segment once those of `passed` are.
static bool isAmong(Operation *op, const Operations &passed) {
  auto low = dyn_cast<ReadOp>(op);
  return passed.contains(op) ||
         (low && llvm::any_of(passed, [&](Operation *other) {
            auto read = dyn_cast<ReadOp>(other);
            return read && read.getIndex() == low.getIndex() &&
                   read.getOffset() == low.getOffset() &&
                   countDwords(read) > countDwords(low);
          }));
}

/// Whether `op` is the amount by which a division shifts, which fits a byte.
static bool isAmount(Operation *op) {
  if (!op->getResult(0).getType().isInteger(32))
    return false;
  APInt offset;
  if (isa<LLVM::TruncOp>(op) ||
      (isa<LLVM::AddOp>(op) &&
       matchPattern(op->getOperand(1), m_ConstantInt(&offset)) &&
       offset.ule(64)))
    op = op->getOperand(0).getDefiningOp();
  return isa<Log2Op>(op);
}

Chooser::Chooser(KernelOp kernel) : kernel(kernel), table(kernel) {
  for (Operation &op : kernel.front()) {
    if (hasStep(&op) && llvm::all_of(op.getOperands(), [&](Value value) {
          return uniform.contains(value.getDefiningOp());
        }))
      uniform.try_emplace(&op, uniform.size());
    if (isa<GuardOp>(op) && uniform.contains(&op))
      guard = cast<GuardOp>(op);
  }
  for (Operation &op : llvm::reverse(kernel.front())) {
    unsigned all = isMemoryEffectFree(&op) ? 0 : BodyOp::BothPaths;
    for (OpOperand &use : op.getUses())
      all |= getPaths(use);
    paths[&op] = all;
  }
}

unsigned Chooser::getPaths(OpOperand &use) const {
  auto body = dyn_cast<BodyOp>(use.getOwner());
  if (body && body.getPaths())
    return (*body.getPaths())[use.getOperandNumber()];
  return paths.lookup_or(use.getOwner(), BodyOp::BothPaths);
}

/// Whether code of `path` that the host cannot run uses `op`.
bool Chooser::isRoot(Operation *op, BodyOp::Path path) const {
  return llvm::any_of(op->getUses(), [&](OpOperand &use) {
    return !uniform.contains(use.getOwner()) && (getPaths(use) & path);
  });
}

/// Returns the values to pass, so that `path` costs least. Each operation has
/// two nodes, which lie with the source if the device needs it, and computes
/// it.
Choice Chooser::choose(BodyOp::Path path, const Operations &passed,
                       unsigned price) const {
  auto needs = [&](Operation *op) { return 2 + 2 * uniform.lookup(op); };
  FlowNetwork network(2 + 2 * uniform.size());
  Choice choice;
  // Steps are numbered in this order, which is the same for every front end.
  for (Operation *op : getOperationsByNeed(kernel)) {
    if (uniform.contains(op) && !matchPattern(op, m_Constant()) &&
        isRoot(op, path)) {
      choice.needed.insert(op);
      network.addEdge(FlowNetwork::source, needs(op), FlowNetwork::uncuttable);
    }
  }
  for (Operation *op : uniform.keys()) {
    if (matchPattern(op, m_Constant()))
      continue;
    unsigned computes = needs(op) + 1;
    // Of two values that would do, the one that the guard tests has a spare
    // half.
    bool isTested = path == BodyOp::General &&
                    llvm::any_of(op->getUsers(), llvm::IsaPred<GuardOp>);
    network.addEdge(needs(op), computes,
                    isAmong(op, passed) ? 0
                                        : price * countDwords(op) - isTested);
    // The general path is rarely taken, so only its bytes count.
    std::optional<unsigned> cost = getDeviceCost(op);
    network.addEdge(computes, FlowNetwork::sink,
                    !cost                  ? FlowNetwork::uncuttable
                    : path == BodyOp::Fast ? instructionPrice * *cost
                                           : 0);
    for (Value operand : op->getOperands())
      network.addEdge(computes, needs(operand.getDefiningOp()),
                      FlowNetwork::uncuttable);
  }

  BitVector withSink = network.cut();
  for (size_t i = 0; i < choice.needed.size(); ++i) {
    Operation *op = choice.needed[i];
    if (withSink[needs(op) + 1]) {
      choice.passed.insert(op);
    } else if (op->getNumOperands()) {
      choice.cost += *getDeviceCost(op);
      for (Value operand : op->getOperands())
        choice.needed.insert(operand.getDefiningOp());
    }
  }
  return choice;
}

/// Returns the values whose upper halves the fast path knows to be zero.
SmallVector<Operation *> Chooser::findSpare(const Operations &general) const {
  Operations spare;
  if (GuardOp test = guard)
    for (Value value : test.getValues())
      if (Operation *op = value.getDefiningOp();
          value.getType().isInteger(64) && general.contains(op) &&
          !isRoot(op, BodyOp::Fast))
        spare.insert(op);
  return llvm::to_vector(spare);
}

/// A branch tests a dword in one instruction, and a bit in four.
Value Chooser::read(Operation *op, uint32_t step, OpBuilder &builder) {
  Location loc = op->getLoc();
  Type type = op->getResult(0).getType();
  if (!type.isInteger(1))
    return ComputedOp::create(builder, loc, type, step);
  Value dword = ComputedOp::create(builder, loc, builder.getI32Type(),
                                   table.add(plan::Opcode::ZExt, 32, {step}));
  return LLVM::ICmpOp::create(builder, loc, LLVM::ICmpPredicate::ne, dword,
                              createInteger(builder, loc, 32, 0));
}

/// Passes `step` in the upper half of `wide` if the guard holds, and returns
/// it.
Value Chooser::share(Operation *wide, uint32_t step, OpBuilder &builder) {
  Location loc = wide->getLoc();
  Type i32 = builder.getI32Type();
  uint32_t whole = table.get(wide->getResult(0)), test = table.get(guard);
  Value shared = ComputedOp::create(
      builder, loc, i32,
      table.add(plan::Opcode::Select, 32,
                {test, step, table.addHalf(whole, /*isUpper=*/true)}));
  auto read = dyn_cast<ReadOp>(wide);
  Value low = read
                  ? Value(ReadOp::create(builder, loc, i32, read.getIndex(),
                                         read.getOffset()))
                  : ComputedOp::create(builder, loc, i32,
                                       table.addHalf(whole, /*isUpper=*/false));

  // The general path also runs under the guard, in groups whose ids are large.
  Value zero = createInteger(builder, loc, 32, 0);
  Value fails =
      LLVM::ICmpOp::create(builder, loc, LLVM::ICmpPredicate::eq,
                           ComputedOp::create(builder, loc, i32, test), zero);
  Value high = resizeInteger(
      builder, loc, LLVM::SelectOp::create(builder, loc, fails, shared, zero),
      64);
  high = LLVM::ShlOp::create(builder, loc, high,
                             createInteger(builder, loc, 64, 32));
  wide->replaceAllUsesWith(LLVM::OrOp::create(
      builder, loc, high, resizeInteger(builder, loc, low, 64)));
  ++numShared;
  return shared;
}

/// Passes values that fit a byte in one dword.
void Chooser::bundle(ArrayRef<Operation *> amounts, OpBuilder &builder) {
  uint32_t all = table.get(amounts.back()->getResult(0));
  for (Operation *op : llvm::reverse(amounts.drop_back())) {
    all = table.add(plan::Opcode::Shl, 32, {all, table.addConstant(8, 32)});
    all = table.add(plan::Opcode::Or, 32, {all, table.get(op->getResult(0))});
  }
  Location loc = amounts.front()->getLoc();
  Value dword = ComputedOp::create(builder, loc, builder.getI32Type(), all);
  for (auto [index, op] : llvm::enumerate(amounts)) {
    Value byte = LLVM::LShrOp::create(
        builder, loc, dword, createInteger(builder, loc, 32, 8 * index));
    op->replaceAllUsesWith(
        ValueRange(LLVM::AndOp::create(builder, loc, byte,
                                       createInteger(builder, loc, 32, 0xff))
                       .getResult()));
  }
}

LogicalResult Chooser::run() {
  bool needsHost =
      llvm::any_of(uniform.keys(), llvm::IsaPred<GuardOp, ReciprocalOp>);
  if (uniform.size() > maxOperations && !needsHost)
    return success();
  BodyOp body = BodyOp::find(kernel);
  Choice general;
  if (body && body.getPaths())
    general = choose(BodyOp::General, {}, dwordPrice);
  // A spare dword holds its guest only while the guard holds.
  auto findGuests = [&](const Choice &fast) {
    return llvm::filter_to_vector(fast.passed, [&](Operation *op) {
      return op->getResult(0).getType().isInteger(32) && !getAccess(op) &&
             !general.needed.contains(op);
    });
  };
  // Spare dwords are cheap, as long as they last.
  SmallVector<Operation *> hosts = findSpare(general.passed);
  Choice fast = choose(BodyOp::Fast, general.passed,
                       hosts.empty() ? dwordPrice : sparePrice);
  if (!hosts.empty() && findGuests(fast).size() > hosts.size())
    fast = choose(BodyOp::Fast, general.passed, dwordPrice);
  unsigned oldCost = 0;
  for (Operation *op : uniform.keys())
    oldCost += op->getNumOperands() ? getDeviceCost(op).value_or(0) : 0;
  if (!needsHost && oldCost < fast.cost + minSaving)
    return success();

  // All steps are made before any operation changes.
  llvm::MapVector<Operation *, uint32_t> steps;
  for (Operation *op :
       llvm::concat<Operation *const>(general.passed, fast.passed))
    if (!getAccess(op))
      steps[op] = table.get(op->getResult(0));
  auto builder = OpBuilder::atBlockBegin(&kernel.front());
  // Amounts come last, since those that are left over can share a dword.
  SmallVector<Operation *> guests = findGuests(fast);
  std::stable_partition(guests.begin(), guests.end(), std::not_fn(isAmount));
  for (auto [guest, host] : llvm::zip(guests, hosts))
    guest->replaceAllUsesWith(ValueRange(share(host, steps[guest], builder)));
  auto amounts = llvm::filter_to_vector(steps.keys(), [](Operation *op) {
    return isAmount(op) && !op->use_empty();
  });
  for (size_t i = 0; i + 1 < amounts.size(); i += 4)
    bundle(ArrayRef(amounts).drop_front(i).take_front(4), builder);
  for (auto [op, step] : steps)
    if (!op->use_empty())
      op->replaceAllUsesWith(ValueRange(read(op, step, builder)));
  numComputed += steps.size();
  if (table.getSteps().empty())
    return success();
  auto attr = StepsAttr::getChecked([&] { return kernel.emitError(); },
                                    kernel.getContext(), table.getSteps());
  if (attr)
    getKABIDialect(kernel).getStepsAttrHelper().setAttr(kernel, attr);
  return success(bool(attr));
}

static void explainFastPath(KernelOp kernel, BodyOp body) {
  std::string note = body.getNote().value_or("").str();
  if (!body.getPaths()) {
    if (!note.empty())
      remarkDeclined(kernel, "precompute", "there is no fast path: " + note);
    return;
  }
  DenseMap<Type, std::string> spellings;
  plan::Kernel plan = describeKernel(kernel.getSignature(), nullptr,
                                     getSteps(kernel), spellings);
  std::string condition = "its group ids are small";
  for (const plan::Step &step : plan.steps)
    if (step.opcode == plan::Opcode::Guard)
      condition = describeStep(plan, step.operands[0]) +
                  " is below 2^31, and the group ids that it uses are below " +
                  describeStep(plan, step.operands[1]);
  remarkDeclined(kernel, "precompute",
                 "the kernel takes its fast path only if " + condition +
                     (note.empty() ? "" : "; " + note));
}

namespace {
struct Precompute : kabi::impl::PrecomputePassBase<Precompute> {
  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    auto isWanted = [](KernelOp kernel) {
      return kernel.getMode() == Abi::Precompute && !kernel.getLayout();
    };
    if (!getTarget(module) ||
        llvm::none_of(module.getOps<KernelOp>(), isWanted))
      return markAllAnalysesPreserved();
    RewritePatternSet patterns(&getContext());
    populateExpandAccessPatterns(patterns);
    patterns.add(readLowHalf);
    FrozenRewritePatternSet frozen(std::move(patterns));
    RewritePatternSet lowering(&getContext());
    FrozenRewritePatternSet frozenLowering(std::move(lowering.add(lowerLog2)));
    UseAnalysis analysis(module);

    auto rewrite = [&](KernelOp kernel) {
      if (!isWanted(kernel) ||
          hasAny(analysis.get(kernel).all(), Uses::SegmentPtr))
        return success();
      if (failed(applyPatterns(kernel, frozen)))
        return failure();
      Region original;
      IRMapping mapping;
      kernel.getBody().cloneInto(&original, mapping);
      IRRewriter rewriter(kernel);
      DominanceInfo dominance;
      eliminateCommonSubExpressions(rewriter, dominance, kernel);
      if (failed(Chooser(kernel).run()))
        return failure();
      // What two branches now share would be computed even if neither runs.
      if (!getSteps(kernel))
        kernel.getBody().takeBody(original);
      if (failed(applyPatterns(kernel, frozenLowering)))
        return failure();
      if (BodyOp body = BodyOp::find(kernel)) {
        numGuarded += body.getPaths().has_value();
        if (wantsRemarks(kernel))
          explainFastPath(kernel, body);
      }
      return success();
    };
    if (failed(forEachKernel(module, rewrite)))
      signalPassFailure();
  }
};
} // namespace
