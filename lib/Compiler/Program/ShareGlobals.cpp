//===- ShareGlobals.cpp - Host memory that kernels must reach -------------===//

#include "kabi/Compiler/Program/Passes.h"

#include "kabi/Dialect/LaunchOperands.h"
#include "kabi/Transforms/Launch/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace kabi {
#define GEN_PASS_DEF_SHAREGLOBALSPASS
#include "kabi/Compiler/Program/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

static LogicalResult refuseStackOperands(ModuleOp module) {
  for (auto launch : getLaunches<gpu::LaunchFuncOp>(module))
    for (Value operand : launch.getKernelOperands())
      if (auto stack =
              getViewedBuffer(operand).getDefiningOp<memref::AllocaOp>()) {
        InFlightDiagnostic error = emitError(
            stack.getLoc(),
            "a kernel cannot reach the host's stack; use memref.alloc");
        error.attachNote(launch.getLoc()) << "the kernel is launched here";
        return error;
      }
  return success();
}

static bool mayReachKernel(memref::GetGlobalOp op) {
  return !llvm::all_of(op->getUsers(), [&](Operation *user) {
    auto store = dyn_cast<memref::StoreOp>(user);
    return isa<memref::LoadOp, memref::CopyOp>(user) ||
           (store && store.getValue() != op);
  });
}

/// Returns a builder in a function that runs when the program starts.
static OpBuilder addConstructor(ModuleOp module, SymbolTable &symbols) {
  OpBuilder builder(module.getContext());
  Location loc = module.getLoc();
  auto function = LLVM::LLVMFuncOp::create(
      builder, loc, "kabi.share_globals",
      LLVM::LLVMFunctionType::get(builder.getType<LLVM::LLVMVoidType>(), {}),
      LLVM::Linkage::Internal);
  Attribute name = FlatSymbolRefAttr::get(symbols.insert(function));
  builder.setInsertionPointToEnd(module.getBody());
  // Before the program's own constructors, and after those that load kernels.
  constexpr int32_t priority = 200;
  LLVM::GlobalCtorsOp::create(
      builder, loc, builder.getArrayAttr(name),
      builder.getI32ArrayAttr(priority),
      builder.getArrayAttr(builder.getAttr<LLVM::ZeroAttr>()));
  builder.setInsertionPointToEnd(function.addEntryBlock(builder));
  builder.setInsertionPoint(LLVM::ReturnOp::create(builder, loc, ValueRange()));
  return builder;
}

static void share(memref::GlobalOp global, ArrayRef<memref::GetGlobalOp> uses,
                  OpBuilder &atStart, SymbolTable &symbols) {
  Location loc = global.getLoc();
  OpBuilder builder(global.getContext());
  auto holderType = MemRefType::get({}, global.getType());
  StringAttr holder = symbols.insert(memref::GlobalOp::create(
      builder, loc, (global.getSymName() + ".shared").str(),
      builder.getStringAttr("private"), holderType, builder.getUnitAttr(),
      /*constant=*/false, /*alignment=*/IntegerAttr()));

  Value copy = memref::AllocOp::create(atStart, loc, global.getType(),
                                       global.getAlignmentAttr());
  memref::CopyOp::create(atStart, loc,
                         memref::GetGlobalOp::create(atStart, loc,
                                                     global.getType(),
                                                     global.getSymName()),
                         copy);
  memref::StoreOp::create(
      atStart, loc, copy,
      memref::GetGlobalOp::create(atStart, loc, holderType, holder));

  for (memref::GetGlobalOp use : uses) {
    builder.setInsertionPoint(use);
    Value address =
        memref::GetGlobalOp::create(builder, use.getLoc(), holderType, holder);
    use->replaceAllUsesWith(
        memref::LoadOp::create(builder, use.getLoc(), address, ValueRange()));
    use.erase();
  }
}

static LogicalResult shareGlobals(ModuleOp module) {
  llvm::MapVector<StringRef, SmallVector<memref::GetGlobalOp>> uses;
  for (auto use : getLaunches<memref::GetGlobalOp>(module))
    uses[use.getName()].push_back(use);
  uses.remove_if(
      [](auto &entry) { return llvm::none_of(entry.second, mayReachKernel); });
  if (uses.empty())
    return success();

  SymbolTable symbols(module);
  OpBuilder atStart = addConstructor(module, symbols);
  for (auto &[name, ops] : uses) {
    auto global = symbols.lookup<memref::GlobalOp>(name);
    if (!global.getConstant() && (global.isPublic() || global.isExternal()))
      return emitError(global.getLoc())
             << "kernels need a copy of this global, which other files would "
                "not see; make it private or constant";
    share(global, ops, atStart, symbols);
  }
  return success();
}

namespace {
struct ShareGlobals : kabi::impl::ShareGlobalsPassBase<ShareGlobals> {
  void runOnOperation() override {
    if (failed(refuseStackOperands(getOperation())) ||
        failed(shareGlobals(getOperation())))
      signalPassFailure();
  }
};
} // namespace
