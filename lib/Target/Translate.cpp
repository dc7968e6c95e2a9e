//===- Translate.cpp - From a unit to optimised LLVM IR -------------------===//

#include "Units.h"
#include "kabi/Conversion/Passes.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/LLVMIR/Cut.h"
#include "kabi/LLVMIR/ModuleSplit.h"
#include "kabi/LLVMIR/Splice.h"
#include "kabi/Target/DeviceLibs.h"
#include "kabi/Transforms/Analysis/Uses.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Linker/Linker.h"

using namespace mlir;
using namespace kabi;

/// No symbol of the input can be meant by a name with a space.
static std::string getBodyName(StringRef function) {
  return ("body of " + function).str();
}

static void lowerToCall(BodyOp body, OpBuilder &inModule) {
  auto callee = LLVM::LLVMFuncOp::create(
      inModule, body.getLoc(), getBodyName(body.getFunction()),
      LLVM::LLVMFunctionType::get(inModule.getType<LLVM::LLVMVoidType>(),
                                  llvm::to_vector(body.getOperandTypes())));
  OpBuilder builder(body);
  LLVM::CallOp::create(builder, body.getLoc(), callee, body.getValues());
  body.erase();
}

static std::unique_ptr<llvm::Module> translateOps(const Unit &unit,
                                                  llvm::LLVMContext &context) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(unit.module->getLoc());
  auto builder = OpBuilder::atBlockEnd(module->getBody());
  for (Operation *op : unit.ops)
    if (!isa<BitcodeOp>(op))
      if (BodyOp body = BodyOp::find(builder.clone(*op)))
        lowerToCall(body, builder);
  using LLVM::LLVMDialect;
  (*module)->setAttr(
      LLVMDialect::getDataLayoutAttrName(),
      builder.getStringAttr(getAMDGPUDataLayout().getStringRepresentation()));
  (*module)->setAttr(LLVMDialect::getTargetTripleAttrName(),
                     builder.getStringAttr(targetTriple));
  StringRef assembly = LLVMDialect::getModuleLevelAsmAttrName();
  if (Attribute lines = unit.module->getAttr(assembly))
    (*module)->setAttr(assembly, lines);

  std::unique_ptr<llvm::Module> result = translateModuleToLLVMIR(
      *module, context, "kabi", /*disableVerification=*/true);
  if (!result || failed(verifyLLVM(*result, unit.getLoc())))
    return nullptr;
  // MLIR does not say which functions hold barriers. LLVM drops the attribute
  // where it can prove that none does.
  for (llvm::Function &function : *result)
    if (!function.isDeclaration() && !isKernel(function))
      function.setConvergent();
  for (auto [name, isOwner, key] : unit.shared)
    shareVariable(*result->getNamedGlobal(name), isOwner, key);
  return result;
}

namespace {
class UnitTranslator {
public:
  UnitTranslator(const Unit &unit, Backend &backend, llvm::LLVMContext &context)
      : unit(unit), target(getTarget(unit.module)), backend(backend),
        context(context) {}

  std::unique_ptr<llvm::Module> linkParts();
  LogicalResult optimize(llvm::Module &linked);

private:
  /// Puts `part` into the form that all parts of the unit are linked in.
  void adapt(llvm::Module &part) {
    if (!getCodeObjectVersion(part))
      setCodeObjectVersion(part, target.getCodeObjectVersion());
    hasMovedHiddenFields |= moveHiddenLoads(part, unit.hiddenOffsets);
    setCodeObjectVersion(part, target.getCodeObjectVersion());
  }
  LogicalResult link(BitcodeOp bitcode);
  LogicalResult splice(BodyOp op);

  const Unit &unit;
  TargetAttr target;
  Backend &backend;
  llvm::LLVMContext &context;
  std::unique_ptr<llvm::Module> module;
  SmallVector<BodyOp> bodyOps;
  /// The bodies that are not back in their kernels yet.
  llvm::StringSet<> bodies;
  bool hasMovedHiddenFields = false;
  /// Bodies are optimised already, unless they change much here.
  bool needsOptimization = false;
  bool hasNewCasts = false;
  bool needsCleanUp = false;
};
} // namespace

LogicalResult kabi::checkBlockVersion(Operation *kernel, Uses uses,
                                      unsigned version) {
  unsigned wanted = getTarget(kernel).getCodeObjectVersion();
  if (!hasAny(uses, stockBlockUses) || (version < 5) == (wanted < 5))
    return success();
  return emitError(kernel->getLoc())
         << "kernel '" << SymbolTable::getSymbolName(kernel).getValue()
         << "' addresses the implicit block of code object v" << version
         << ", which v" << wanted << " lays out otherwise";
}

LogicalResult UnitTranslator::link(BitcodeOp bitcode) {
  std::unique_ptr<llvm::Module> part =
      readBitcode(bitcode.getData(), context, bitcode.getLoc());
  if (!part)
    return failure();
  if (!bitcode.getBodies()) {
    adapt(*part);
    return failure(llvm::Linker::linkModules(*module, std::move(part),
                                             llvm::Linker::LinkOnlyNeeded));
  }

  auto ops = llvm::filter_to_vector(
      bodyOps, [&](BodyOp op) { return op.getUnit() == bitcode.getSymName(); });
  // A pipeline without kabi-optimize-bodies leaves the input as it came.
  if (!ops.empty() && !ops.front().getUses()) {
    prepareModule(*part);
    if (failed(linkImported(*part, target, backend, bitcode.getLoc())))
      return failure();
  }
  for (BodyOp op : ops)
    if (failed(checkBlockVersion(op->getParentOfType<LLVM::LLVMFuncOp>(),
                                 op.getUses() ? op.getUses()->getValue()
                                              : unknownUses,
                                 getCodeObjectVersion(*part).value_or(
                                     target.getCodeObjectVersion()))))
      return failure();
  adapt(*part);
  for (llvm::Function &function : llvm::make_filter_range(*part, isKernel)) {
    function.setName(getBodyName(function.getName()));
    bodies.insert(function.getName());
  }
  // Linking rewrites what it moves, so the smaller part is the one to move.
  std::swap(module, part);
  return failure(llvm::Linker::linkModules(*module, std::move(part)));
}

LogicalResult UnitTranslator::splice(BodyOp op) {
  std::string name = getBodyName(op.getFunction());
  llvm::Function *body = module->getFunction(name);
  llvm::CallInst *call = nullptr;
  for (llvm::User *user : body->users())
    if (auto *found = dyn_cast<llvm::CallInst>(user);
        found && found->getCalledFunction() == body)
      call = found;
  if (!bodies.erase(name) || !call)
    return op.emitOpError() << op.getUnitAttr() << " has no body '"
                            << op.getFunction() << "' of this type";

  if (op.getGlobalRoots())
    promoteLoadedPointers(*body, *op.getGlobalRoots());
  hasNewCasts |= op.getGlobalRoots() ||
                 llvm::is_contained(body->getFunctionType()->params(),
                                    llvm::PointerType::get(context, FlatSpace));
  bool isAlone = op.isAlone();
  needsOptimization |=
      !isAlone || !op.getUses() || body->hasFnAttribute(reoptimizeName);
  needsCleanUp |= body->hasFnAttribute(cleanUpName);
  // The layout has decided these.
  SmallVector<StringRef> kept = {implicitBytesName, keepFlatName,
                                 reoptimizeName};
  for (const AbsenceAttribute &absence : getAbsenceAttributes())
    kept.push_back(absence.name);
  spliceBody(*call, kept, isAlone, op.getPaths().has_value());
  return success();
}

std::unique_ptr<llvm::Module> UnitTranslator::linkParts() {
  for (Operation *op : llvm::make_filter_range(unit.ops, getKernelAbi)) {
    if (BodyOp body = BodyOp::find(op))
      bodyOps.push_back(body);
    else
      needsOptimization = true;
  }
  module = translateOps(unit, context);
  if (!module)
    return nullptr;
  adapt(*module);
  for (Operation *op : unit.ops)
    if (auto bitcode = dyn_cast<BitcodeOp>(op);
        bitcode && failed(link(bitcode)))
      return nullptr;
  for (BodyOp op : bodyOps)
    if (failed(splice(op)))
      return nullptr;
  // A body whose kernel has gone must not leave as a kernel of its own.
  for (StringRef name : bodies.keys()) {
    llvm::Function *body = module->getFunction(name);
    if (!body->use_empty()) {
      emitError(unit.getLoc())
          << "the " << name << " is used, but no kernel runs it";
      return nullptr;
    }
    body->eraseFromParent();
  }
  return std::move(module);
}

LogicalResult UnitTranslator::optimize(llvm::Module &linked) {
  auto locate = [&](const llvm::Value &) { return unit.getLoc(); };
  if (failed(retarget(linked, target, locate)))
    return failure();
  if (needsOptimization)
    backend.optimize(linked, hasMovedHiddenFields);
  else if (hasNewCasts)
    backend.runPasses(linked, "infer-address-spaces");
  if (needsCleanUp && !needsOptimization)
    backend.runPasses(linked, "function(early-cse,adce)", cleanUpName);

  for (llvm::Function &function : linked) {
    avoidBackendFaults(function, target.getChipInfo());
    splitLoadsIfCrowded(function);
    function.removeFnAttr(waveUseName);
    function.removeFnAttr(cleanUpName);
    // The layout has the block, even if the optimiser removed its last read.
    if (function.getFnAttributeAsParsedInteger(implicitBytesName))
      function.removeFnAttr("amdgpu-no-implicitarg-ptr");
  }
  if (failed(checkNotRecursive(linked, target, locate)))
    return failure();
  return checkDefined(linked, target, locate);
}

std::unique_ptr<llvm::Module> kabi::linkUnit(const Unit &unit, Backend &backend,
                                             llvm::LLVMContext &context) {
  return UnitTranslator(unit, backend, context).linkParts();
}

std::unique_ptr<llvm::Module> kabi::translateUnit(const Unit &unit,
                                                  Backend &backend,
                                                  llvm::LLVMContext &context) {
  UnitTranslator translator(unit, backend, context);
  std::unique_ptr<llvm::Module> module = translator.linkParts();
  if (!module || failed(translator.optimize(*module)))
    return nullptr;
  return module;
}
