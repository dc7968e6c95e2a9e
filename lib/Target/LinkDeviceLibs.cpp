//===- LinkDeviceLibs.cpp - The pass that resolves declarations -----------===//

#include "Units.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Target/Backend.h"
#include "kabi/Target/DeviceLibs.h"
#include "kabi/Target/LLVMUses.h"
#include "kabi/Target/Passes.h"
#include "mlir/Target/LLVMIR/TypeToLLVM.h"

namespace kabi {
#define GEN_PASS_DEF_LINKDEVICELIBSPASS
#include "kabi/Target/Passes.h.inc"
} // namespace kabi

using namespace mlir;
using namespace kabi;

/// A declaration, and the first operation that refers to it.
using Undefined = llvm::MapVector<LLVM::LLVMFuncOp, Operation *>;

static Undefined findUndefined(gpu::GPUModuleOp module) {
  auto definedIn = getKABIDialect(module).getDefinedInAttrHelper();
  DenseMap<StringAttr, LLVM::LLVMFuncOp> declarations;
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    if (function.isExternal() && !definedIn.isAttrPresent(function) &&
        !function.getName().starts_with("llvm."))
      declarations[function.getNameAttr()] = function;
  Undefined undefined;
  if (declarations.empty())
    return undefined;
  module.walk([&](Operation *op) {
    FlatSymbolRefAttr name;
    if (auto call = dyn_cast<LLVM::CallOp>(op))
      name = call.getCalleeAttr();
    else if (auto address = dyn_cast<LLVM::AddressOfOp>(op))
      name = address.getGlobalNameAttr();
    if (name && declarations.contains(name.getAttr()))
      undefined.try_emplace(declarations[name.getAttr()], op);
  });
  return undefined;
}

static LogicalResult resolve(gpu::GPUModuleOp module,
                             const Undefined &undefined,
                             llvm::LLVMContext &context) {
  TargetAttr target = getTarget(module);
  llvm::Module library("kabi", context);
  library.setTargetTriple(llvm::Triple(targetTriple));
  library.setDataLayout(getAMDGPUDataLayout());
  setCodeObjectVersion(library, target.getCodeObjectVersion());
  LLVM::TypeToLLVMIRTranslator translator(context);
  auto getType = [&](LLVM::LLVMFuncOp function) {
    return cast<llvm::FunctionType>(
        translator.translateType(function.getFunctionType()));
  };
  for (auto [function, user] : undefined)
    library.getOrInsertFunction(function.getName(), getType(function));
  if (failed(linkDeviceLibs(library, target, module.getLoc(),
                            /*evenIfUnused=*/true)))
    return failure();

  for (auto [function, user] : undefined) {
    llvm::Function *definition = library.getFunction(function.getName());
    if (!definition || definition->isDeclaration())
      return emitUndefinedFunction(user->getLoc(), function.getName(), target);
    llvm::FunctionType *type = definition->getFunctionType();
    if (type != getType(function) && !type->getReturnType()->isStructTy())
      return function.emitError()
             << "the library defines '" << function.getName()
             << "' with another type";
    definition->setLinkage(llvm::GlobalValue::ExternalLinkage);
  }
  // Which fields a function reads shows only once the control constants fold.
  // At level 0 nothing else would remove the code for other chips.
  if (target.getOptLevel() == 0 ||
      library.getFunction(*getIntrinsicName(Implicit::BlockPtr)))
    Backend(target).runPasses(
        library,
        "function(sroa,instsimplify,simplifycfg,instsimplify),globaldce");

  OpBuilder builder(module.getContext());
  auto bitcode = BitcodeOp::create(builder, module.getLoc(), "device_libs",
                                   /*bodies=*/false, writeBitcode(library));
  auto name = FlatSymbolRefAttr::get(SymbolTable(module).insert(bitcode));
  KABIDialect &dialect = getKABIDialect(module);
  UseSummarizer summarizer(library);
  for (auto [function, user] : undefined) {
    Uses uses = summarizer.summarize(*library.getFunction(function.getName()));
    dialect.getDefinedInAttrHelper().setAttr(function, name);
    dialect.getUsesAttrHelper().setAttr(function,
                                        builder.getAttr<UsesAttr>(uses));
  }
  return success();
}

LogicalResult kabi::linkLibraries(gpu::GPUModuleOp module) {
  Undefined undefined = findUndefined(module);
  if (undefined.empty())
    return success();
  return withLLVMContext(module.getLoc(), [&](llvm::LLVMContext &context) {
    return resolve(module, undefined, context);
  });
}

LogicalResult kabi::linkImported(llvm::Module &module, TargetAttr target,
                                 Backend &backend, Location loc) {
  if (!getCodeObjectVersion(module))
    setCodeObjectVersion(module, target.getCodeObjectVersion());
  if (failed(linkDeviceLibs(module, target, loc)))
    return failure();
  // Binding numbers the formats, so it must see those of the libraries too.
  if (llvm::Function *print = module.getFunction("printf");
      !print || !print->isDeclaration())
    return success();
  backend.runPasses(module, "amdgpu-printf-runtime-binding");
  return linkDeviceLibs(module, target, loc);
}

namespace {
struct LinkDeviceLibs : kabi::impl::LinkDeviceLibsPassBase<LinkDeviceLibs> {
  void runOnOperation() override {
    if (getTarget(getOperation()) && failed(linkLibraries(getOperation())))
      signalPassFailure();
  }
};
} // namespace
