//===- Translate.cpp - From a unit to optimised LLVM IR -------------------===//

#include "Splice.h"
#include "Units.h"
#include "Workarounds.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Target/DeviceLibs.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Linker/Linker.h"

using namespace mlir;
using namespace kabi;

static std::unique_ptr<llvm::Module> translateOps(const Unit &unit,
                                                  llvm::LLVMContext &context) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(unit.module->getLoc());
  auto builder = OpBuilder::atBlockEnd(module->getBody());
  for (Operation *op : unit.ops)
    if (!isa<BitcodeOp>(op))
      builder.clone(*op);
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
  return result;
}

namespace {
class UnitTranslator {
public:
  UnitTranslator(const Unit &unit, Backend &backend, llvm::LLVMContext &context)
      : unit(unit), target(getTarget(unit.module)), backend(backend),
        context(context) {}

  std::unique_ptr<llvm::Module> run();

private:
  /// Puts `part` into the form that all parts of the unit are linked in.
  void adapt(llvm::Module &part) {
    if (!getCodeObjectVersion(part))
      setCodeObjectVersion(part, target.getCodeObjectVersion());
    hasMovedHiddenFields |= moveHiddenLoads(part, unit.hiddenOffsets);
    setCodeObjectVersion(part, target.getCodeObjectVersion());
  }
  LogicalResult link(BitcodeOp bitcode);
  LogicalResult spliceBodies(LLVM::LLVMFuncOp kernel);

  const Unit &unit;
  TargetAttr target;
  Backend &backend;
  llvm::LLVMContext &context;
  std::unique_ptr<llvm::Module> module;
  /// The imported bodies that are not back in their kernels yet.
  llvm::StringSet<> bodies;
  bool hasMovedHiddenFields = false;
  /// Imported bodies are optimised already, unless they change much here.
  bool needsOptimization = false;
  bool hasNewCasts = false;
};
} // namespace

LogicalResult UnitTranslator::link(BitcodeOp bitcode) {
  std::unique_ptr<llvm::Module> part =
      readBitcode(bitcode.getData(), context, bitcode.getLoc());
  if (!part)
    return failure();
  adapt(*part);
  if (!bitcode.getBodies())
    return failure(llvm::Linker::linkModules(*module, std::move(part),
                                             llvm::Linker::LinkOnlyNeeded));
  for (llvm::Function &function : *part)
    if (isKernel(function))
      bodies.insert(function.getName());
  // Linking rewrites what it moves, so the smaller part is the one to move.
  std::swap(module, part);
  return failure(llvm::Linker::linkModules(*module, std::move(part)));
}

LogicalResult UnitTranslator::spliceBodies(LLVM::LLVMFuncOp kernel) {
  SmallVector<LLVM::CallOp> calls;
  kernel.walk([&](LLVM::CallOp call) {
    if (call.getCallee() && bodies.contains(*call.getCallee()))
      calls.push_back(call);
  });
  if (calls.empty()) {
    needsOptimization = true;
    return success();
  }
  LLVM::CallOp call = calls.back();
  llvm::Function *body = module->getFunction(*call.getCallee());
  SmallVector<llvm::CallInst *> llvmCalls;
  for (llvm::User *user : body->users())
    if (auto *found = dyn_cast<llvm::CallInst>(user);
        found && found->getCalledOperand() == body)
      llvmCalls.push_back(found);
  if (calls.size() != 1 || llvmCalls.size() != 1 ||
      llvmCalls.front()->getCalledFunction() != body)
    return call.emitError("a kernel has one imported body, which it alone "
                          "calls, once, and with its own type");
  bodies.erase(*call.getCallee());

  auto roots = getKABIDialect(call).getGlobalRootsAttrHelper().getAttr(call);
  if (roots)
    promoteLoadedPointers(*body, roots);
  hasNewCasts |=
      roots || llvm::any_of(body->args(), [&](llvm::Argument &parameter) {
        return parameter.getType() ==
               llvm::PointerType::get(context, FlatSpace);
      });
  needsOptimization |= body->hasFnAttribute(reoptimizeName);
  body->removeFnAttr(reoptimizeName);
  needsOptimization |= spliceBody(*llvmCalls.front());
  return success();
}

std::unique_ptr<llvm::Module> UnitTranslator::run() {
  module = translateOps(unit, context);
  if (!module)
    return nullptr;
  adapt(*module);
  for (Operation *op : unit.ops)
    if (auto bitcode = dyn_cast<BitcodeOp>(op);
        bitcode && failed(link(bitcode)))
      return nullptr;
  for (Operation *op : unit.ops)
    if (getKernelAbi(op) && failed(spliceBodies(cast<LLVM::LLVMFuncOp>(op))))
      return nullptr;
  // Such a body must not leave as a kernel of its own.
  for (StringRef name : bodies.keys()) {
    llvm::Function *body = module->getFunction(name);
    if (!body->use_empty()) {
      emitError(unit.getLoc()) << "'" << name << "' is an imported body, "
                               << "which only its kernel may call";
      return nullptr;
    }
    body->eraseFromParent();
  }
  auto locate = [&](const llvm::Value &) { return unit.getLoc(); };
  if (failed(retarget(*module, target, locate)))
    return nullptr;

  if (needsOptimization)
    backend.optimize(*module, hasMovedHiddenFields);
  else if (hasNewCasts)
    backend.runPasses(*module, "infer-address-spaces");

  for (llvm::Function &function : *module) {
    avoidBackendFaults(function);
    // The layout has the block, even if the optimiser removed its last read.
    if (function.getFnAttributeAsParsedInteger(implicitBytesName))
      function.removeFnAttr("amdgpu-no-implicitarg-ptr");
  }
  if (failed(checkDefined(*module, target, locate)))
    return nullptr;
  return std::move(module);
}

std::unique_ptr<llvm::Module> kabi::translateUnit(const Unit &unit,
                                                  Backend &backend,
                                                  llvm::LLVMContext &context) {
  return UnitTranslator(unit, backend, context).run();
}
