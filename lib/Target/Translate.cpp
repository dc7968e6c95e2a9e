//===- Translate.cpp - From a unit to optimised LLVM IR -------------------===//

#include "Splice.h"
#include "Units.h"
#include "Workarounds.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Target/DeviceLibs.h"
#include "mlir/Target/LLVMIR/Export.h"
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
  // Linking rewrites what it moves, so the smaller part is the one to move.
  std::swap(module, part);
  return failure(llvm::Linker::linkModules(*module, std::move(part)));
}

LogicalResult UnitTranslator::spliceBodies(LLVM::LLVMFuncOp kernel) {
  Operation *last = kernel.front().getTerminator()->getPrevNode();
  auto call = dyn_cast_or_null<LLVM::CallOp>(last);
  llvm::Function *body = call && call.getCallee()
                             ? module->getFunction(*call.getCallee())
                             : nullptr;
  if (!body || !isKernel(*body)) {
    needsOptimization = true;
    return success();
  }
  llvm::Function *function = module->getFunction(kernel.getName());
  auto *llvmCall =
      cast<llvm::CallInst>(function->front().getTerminator()->getPrevNode());
  if (!kernel.getBody().hasOneBlock() || llvmCall->getCalledFunction() != body)
    return call.emitError("an imported body must be called once, with its own "
                          "type, by a kernel of one block");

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
  spliceBody(*llvmCall);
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
  if (failed(retarget(*module, target, unit.getLoc())))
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
  if (failed(checkDefined(*module, target,
                          [&](const llvm::Value &) { return unit.getLoc(); })))
    return nullptr;
  return std::move(module);
}

std::unique_ptr<llvm::Module> kabi::translateUnit(const Unit &unit,
                                                  Backend &backend,
                                                  llvm::LLVMContext &context) {
  return UnitTranslator(unit, backend, context).run();
}
