//===- Pipeline.cpp - From linalg to the LLVM dialect ---------------------===//

#include "kabi/Compiler/Program/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

#include <mutex>

namespace kabi {
#define GEN_PASS_DEF_BUFFERIZEPASS
#include "kabi/Compiler/Program/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

static constexpr StringLiteral toBuffers =
    "convert-elementwise-to-linalg,"
    "one-shot-bufferize{allow-return-allocs-from-loops "
    "bufferize-function-boundaries "
    "function-boundary-type-conversion=identity-layout-map},"
    "buffer-deallocation-pipeline,"
    "convert-bufferization-to-memref";

/// Inlining shows each launch where its buffers come from.
static constexpr StringLiteral toKernels =
    "inline,kabi-bufferize,kabi-launch-loops,convert-linalg-to-loops,"
    "canonicalize,cse,kabi-outline-launches,kabi-share-globals";

/// The generic functions let the runtime allocate what kernels can reach, so
/// memrefs are lowered before gpu-to-llvm would call malloc.
static constexpr StringLiteral toHostCode =
    "convert-vector-to-scf,expand-strided-metadata,lower-affine,"
    "convert-scf-to-cf,finalize-memref-to-llvm{use-generic-functions},"
    "convert-math-to-llvm,convert-math-to-libm,convert-complex-to-standard,"
    "convert-vector-to-llvm,gpu-to-llvm,reconcile-unrealized-casts";

static void decomposeSoftmax(RewriterBase &rewriter, linalg::SoftmaxOp op) {
  // Upstream takes the input and the output to be equally static.
  op.getOutputMutable().assign(rewriter.createOrFold<tensor::CastOp>(
      op.getLoc(), op.getInput().getType(), op.getOutput()));
  rewriter.replaceOpWithNewOp<tensor::CastOp>(
      op, op->getResult(0).getType(), op.decomposeOperation(rewriter)->front());
}

/// Spells out the linalg operations that have no loops of their own. One that
/// stays is refused by the next pass that meets it.
static void decompose(Operation *op) {
  IRRewriter rewriter(op);
  if (auto pack = dyn_cast<linalg::PackOp>(op))
    (void)linalg::lowerPack(rewriter, pack);
  else if (auto unpack = dyn_cast<linalg::UnPackOp>(op))
    (void)linalg::lowerUnPack(rewriter, unpack);
  else if (auto softmax = dyn_cast<linalg::SoftmaxOp>(op);
           softmax && softmax.hasPureTensorSemantics())
    decomposeSoftmax(rewriter, softmax);
}

namespace {
#define GEN_PASS_REGISTRATION
#include "kabi/Compiler/Program/Passes.h.inc"

struct Bufferize : kabi::impl::BufferizePassBase<Bufferize> {
  Bufferize() : isParsed(parsePassPipeline(toBuffers, passes)) {}

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    passes.getDependentDialects(registry);
  }

  void runOnOperation() override {
    getOperation().walk(decompose);
    WalkResult search = getOperation().walk([](Operation *op) {
      return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>)
                 ? WalkResult::interrupt()
                 : WalkResult::advance();
    });
    if (search.wasInterrupted() &&
        (failed(isParsed) || failed(runPipeline(passes, getOperation()))))
      signalPassFailure();
  }

  OpPassManager passes{ModuleOp::getOperationName()};
  LogicalResult isParsed;
};
} // namespace

static LogicalResult
parsePipeline(OpPassManager &passes, StringRef options,
              function_ref<LogicalResult(const Twine &)> onError) {
  std::string message;
  llvm::raw_string_ostream os(message);
  if (failed(parsePassPipeline(
          (toKernels + ",kabi-lower-to-hsaco{" + options + "}," + toHostCode)
              .str(),
          passes, os)))
    return onError(message);
  return success();
}

void kabi::registerProgramPasses() {
  static std::once_flag once;
  std::call_once(once, [] {
    registerKABIProgramPasses();
    registerPassPipeline(
        "kabi-lower-program",
        "Compiles a linalg or gpu program to the LLVM dialect, with its "
        "kernels; takes the options of kabi-attach-target",
        parsePipeline,
        [](function_ref<void(const mlir::detail::PassOptions &)>) {});
  });
}
