//===- OptimizeBodies.cpp - The one optimiser of every input --------------===//

#include "Units.h"
#include "kabi/Conversion/Passes.h"
#include "kabi/Target/DeviceLibs.h"
#include "kabi/Target/Emit.h"
#include "kabi/Target/KnownSplits.h"
#include "kabi/Target/Passes.h"
#include "kabi/Transforms/Driver.h"
#include "kabi/Transforms/Patterns.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Target/LLVMIR/TypeToLLVM.h"

namespace kabi {
#define GEN_PASS_DEF_OPTIMIZEBODIESPASS
#include "kabi/Target/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

namespace {
/// Optimises the functions of one input, and stores them in units.
class Optimizer {
public:
  Optimizer(gpu::GPUModuleOp module, ArrayRef<BodyOp> ops,
            const ProgressCallback &progress)
      : module(module), target(getTarget(module)), loc(module.getLoc()),
        progress(progress) {
    for (BodyOp op : ops)
      bodies[op.getFunction()] = op;
  }

  LogicalResult runOnDialect(gpu::GPUModuleOp functions);
  LogicalResult runOnBitcode(BitcodeOp input);

private:
  struct Result {
    std::string bitcode;
    SmallVector<BodyOp, 0> bodies;
    bool hasLibraries = false;
  };

  /// Returns the place of a function, or of one that refers to `value`.
  Location locate(const llvm::Value &value) const;
  LogicalResult optimize(llvm::Module &unit, Backend &backend, Result &result);
  LogicalResult optimizeImported(llvm::Module &unit, Result &result);
  LogicalResult
  forEachResult(function_ref<LogicalResult(llvm::LLVMContext &, size_t)> work);
  LogicalResult store();

  gpu::GPUModuleOp module;
  TargetAttr target;
  Location loc;
  const ProgressCallback &progress;
  llvm::StringMap<BodyOp> bodies;
  llvm::StringMap<LocationAttr> places;
  /// Only for bodies in the LLVM dialect.
  SmallVector<Unit> units;
  SmallVector<Result, 0> results;
};
} // namespace

Location Optimizer::locate(const llvm::Value &value) const {
  if (const auto *instruction = dyn_cast<llvm::Instruction>(&value))
    return locate(*instruction->getFunction());
  const auto *function = dyn_cast<llvm::Function>(&value);
  if (function && !function->isDeclaration()) {
    BodyOp body = bodies.lookup(function->getName());
    LocationAttr place = places.lookup(function->getName());
    return place ? Location(place) : body ? body.getLoc() : loc;
  }
  if (value.use_empty() ||
      !isa<llvm::Instruction, llvm::ConstantExpr>(value.user_back()))
    return loc;
  return locate(*value.user_back());
}

LogicalResult Optimizer::optimize(llvm::Module &unit, Backend &backend,
                                  Result &result) {
  LLVM::TypeToLLVMIRTranslator types(unit.getContext());
  for (llvm::Function &function : llvm::make_filter_range(unit, isKernel)) {
    BodyOp body = bodies.lookup(function.getName());
    if (!body ||
        !llvm::equal(function.getFunctionType()->params(),
                     llvm::map_range(body.getOperandTypes(), [&](Type type) {
                       return types.translateType(type);
                     })))
      continue;
    result.bodies.push_back(body);
    if (body->getParentOfType<KernelOp>().keepsLoadedPointersFlat())
      function.addFnAttr(keepFlatName);
  }
  auto locator = [&](const llvm::Value &value) { return locate(value); };
  if (failed(retarget(unit, target, locator)))
    return failure();
  if (!unit.getNamedMetadata(optimizedName))
    backend.optimize(unit);
  if (failed(checkNotRecursive(unit, target, locator)) ||
      failed(checkDefined(unit, target, locator)) ||
      failed(raiseSlices(unit, result.bodies)))
    return failure();
  result.bitcode = writeBitcode(unit);
  return success();
}

LogicalResult Optimizer::optimizeImported(llvm::Module &unit, Result &result) {
  auto locator = [&](const llvm::Value &value) { return locate(value); };
  if (failed(verifyLLVM(unit, loc, locator)))
    return failure();
  if (!unit.getNamedMetadata(optimizedName))
    markOptimized(unit);
  prepareModule(unit);
  Backend backend(target);
  if (failed(linkImported(unit, target, backend, loc)))
    return failure();
  result.hasLibraries = llvm::any_of(unit.globals(), isLibraryControl);
  return optimize(unit, backend, result);
}

LogicalResult Optimizer::forEachResult(
    function_ref<LogicalResult(llvm::LLVMContext &, size_t)> work) {
  return forEachUnit(module.getContext(), results.size(), "optimising",
                     progress, [&](size_t i) {
                       return withLLVMContext(units.empty() ? loc
                                                            : units[i].getLoc(),
                                              [&](llvm::LLVMContext &context) {
                                                return work(context, i);
                                              });
                     });
}

LogicalResult Optimizer::store() {
  SymbolTable symbols(module);
  OpBuilder builder(module.getContext());
  for (auto [index, result] : llvm::enumerate(results)) {
    auto unit =
        BitcodeOp::create(builder, loc, "kabi.unit" + std::to_string(index),
                          /*bodies=*/true, result.bitcode);
    if (result.hasLibraries)
      getKABIDialect(unit).getHasLibrariesAttrHelper().setAttr(
          unit, builder.getUnitAttr());
    StringAttr name = symbols.insert(unit);
    for (BodyOp body : result.bodies)
      body.setUnit(name);
    result = {};
  }
  for (auto &[name, body] : bodies)
    if (!body.getUses())
      return body.emitOpError() << body.getUnitAttr() << " has no body '"
                                << name << "' of this type";
  return success();
}

LogicalResult Optimizer::runOnDialect(gpu::GPUModuleOp functions) {
  if (failed(linkLibraries(functions)) ||
      failed(collectUnits(functions, units)))
    return failure();
  for (auto function : functions.getOps<LLVM::LLVMFuncOp>())
    places[function.getName()] = function.getLoc();
  results.resize(units.size());
  return failure(
      failed(forEachResult([&](llvm::LLVMContext &context, size_t i) {
        context.setDiscardValueNames(true);
        Backend backend(target);
        std::unique_ptr<llvm::Module> unit =
            linkUnit(units[i], backend, context);
        if (!unit)
          return failure();
        results[i].hasLibraries =
            llvm::any_of(units[i].ops, llvm::IsaPred<BitcodeOp>);
        prepareModule(*unit);
        return optimize(*unit, backend, results[i]);
      })) ||
      failed(store()));
}

LogicalResult Optimizer::runOnBitcode(BitcodeOp input) {
  loc = input.getLoc();
  // Import has listed where the functions are.
  if (auto fused = dyn_cast<FusedLocWith<ArrayAttr>>(loc)) {
    loc = FusedLoc::get(loc.getContext(), fused.getLocations());
    for (Attribute entry : fused.getMetadata())
      if (auto place = dyn_cast<NameLoc>(entry))
        places[place.getName()] = place.getChildLoc();
  }

  FailureOr<llvm::StringSet<>> libraryNames = getLibraryNames(target, loc);
  if (failed(libraryNames))
    return failure();
  std::optional<ModuleSplit> split;
  if (libraryNames->empty())
    split = recallSplit(input);
  auto readWhole = [&](llvm::LLVMContext &context) {
    std::unique_ptr<llvm::Module> whole =
        readBitcode(input.getData(), context, loc);
    if (!whole)
      return failure();
    if (!split)
      split.emplace(*whole, *libraryNames);
    return split->getNumUnits() == 1
               ? optimizeImported(*whole, results.emplace_back())
               : success();
  };
  if ((!split || split->getNumUnits() == 1) &&
      failed(withLLVMContext(loc, readWhole)))
    return failure();

  // LLVM contexts are not thread-safe, so each unit reads the input for itself.
  auto readUnit = [&](llvm::LLVMContext &context, size_t i) -> LogicalResult {
    std::unique_ptr<llvm::Module> unit =
        readBitcode(input.getData(), context, loc, /*lazy=*/true);
    if (!unit)
      return failure();
    if (llvm::Error error = split->keepOnlyUnit(*unit, i))
      return emitError(loc, "cannot read the bitcode: ")
             << toString(std::move(error));
    return optimizeImported(*unit, results[i]);
  };
  if (results.empty()) {
    results.resize(split->getNumUnits());
    if (failed(forEachResult(readUnit)))
      return failure();
  }
  input.erase();
  return store();
}

static SmallVector<BodyOp> getBodies(gpu::GPUModuleOp module) {
  SmallVector<BodyOp> bodies;
  for (auto kernel : module.getOps<KernelOp>())
    if (BodyOp body = BodyOp::find(kernel))
      bodies.push_back(body);
  return bodies;
}

static LogicalResult optimizeBodies(gpu::GPUModuleOp module,
                                    const ProgressCallback &progress) {
  if (module.getOps<KernelOp>().empty())
    return success();
  if (failed(adoptMarks(module)))
    return failure();
  if (llvm::none_of(module.getOps(), [](Operation &op) {
        return getKernelAbi(&op) || BodyOp::find(&op);
      })) {
    OwningOpRef<gpu::GPUModuleOp> functions = outlineBodies(module);
    return functions ? Optimizer(module, getBodies(module), progress)
                           .runOnDialect(*functions)
                     : failure();
  }

  llvm::MapVector<StringRef, SmallVector<BodyOp>> inputs;
  for (BodyOp body : getBodies(module))
    if (!body.getUses())
      inputs[body.getUnit()].push_back(body);
  RewritePatternSet patterns(module.getContext());
  populateExpandAccessPatterns(patterns);
  if (!inputs.empty() && failed(applyToFunctions(module, std::move(patterns))))
    return failure();
  // The optimiser takes a body for a whole kernel. One that has other code
  // around it must wait until they are joined.
  inputs.remove_if([](auto &input) {
    return llvm::any_of(input.second, [](BodyOp op) { return !op.isAlone(); });
  });
  return success(llvm::all_of(inputs, [&](auto &input) {
    return succeeded(
        Optimizer(module, input.second, progress)
            .runOnBitcode(module.lookupSymbol<BitcodeOp>(input.first)));
  }));
}

namespace {
struct OptimizeBodies : kabi::impl::OptimizeBodiesPassBase<OptimizeBodies> {
  void runOnOperation() override {
    if (getTarget(getOperation()) &&
        failed(optimizeBodies(getOperation(), progress)))
      signalPassFailure();
  }

  ProgressCallback progress;
};
} // namespace

std::unique_ptr<Pass>
kabi::createOptimizeBodiesPass(ProgressCallback progress) {
  auto pass = std::make_unique<OptimizeBodies>();
  pass->progress = std::move(progress);
  return pass;
}
