//===- Untouched.cpp - The source as stock tools would see it -------------===//

#include "Untouched.h"

#include "kabi/Compiler/Compiler.h"
#include "kabi/Compiler/Session.h"
#include "kabi/Target/Backend.h"
#include "kabi/Target/DeviceLibs.h"
#include "kabi/Transforms/Launch/Passes.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace kabi;
using ModuleList = std::vector<std::unique_ptr<llvm::Module>>;

static LogicalResult readLLVM(llvm::MemoryBufferRef source, Location loc,
                              llvm::LLVMContext &context, ModuleList &modules) {
  StringRef bytes = source.getBuffer();
  bytes.consume_front("\xEF\xBB\xBF");
  llvm::SMDiagnostic error;
  llvm::ParserCallbacks callbacks([](StringRef, StringRef) {
    return llvm::Triple("amdgcn-amd-amdhsa").computeDataLayout();
  });
  if (!modules.emplace_back(llvm::parseIR({bytes, source.getBufferIdentifier()},
                                          error, context, callbacks)))
    return emitError(loc, error.getMessage());
  return success();
}

static LogicalResult readMlir(llvm::MemoryBufferRef source, TargetAttr target,
                              llvm::LLVMContext &context, ModuleList &modules) {
  OwningOpRef<ModuleOp> whole = readModule(source, *target.getContext(), {});
  // Outlining is what gives a gpu.launch its signature.
  PassManager outline(target.getContext());
  outline.addPass(createOutlineLaunchesPass());
  if (!whole || failed(outline.run(*whole)))
    return failure();
  separateKernelNames(*whole);
  for (auto module : whole->getOps<gpu::GPUModuleOp>()) {
    ArrayAttr targets = module.getTargetsAttr();
    if (targets &&
        llvm::none_of(targets,
                      llvm::IsaPred<TargetAttr, ROCDL::ROCDLTargetAttr>))
      continue;
    if (!modules.emplace_back(run::lowerAsUpstream(module, target, context)))
      return failure();
  }
  return success();
}

/// Both sides must round as the same math library does. Questions about the
/// grid are left to the engine, which answers them from the launch itself.
static LogicalResult linkLibraries(llvm::Module &module, TargetAttr target,
                                   Location loc) {
  module.setTargetTriple(llvm::Triple("amdgcn-amd-amdhsa"));
  if (!getCodeObjectVersion(module))
    setCodeObjectVersion(module, target.getCodeObjectVersion());
  SmallVector<llvm::Function *> queries;
  for (llvm::Function &function : module) {
    if (!function.isDeclaration() ||
        !function.getName().starts_with("__ockl_get_"))
      continue;
    llvm::IRBuilder<>(
        llvm::BasicBlock::Create(module.getContext(), "", &function))
        .CreateUnreachable();
    queries.push_back(&function);
  }
  LogicalResult result = linkDeviceLibs(module, target, loc);
  for (llvm::Function *function : queries)
    function->deleteBody();
  return result;
}

llvm::Expected<ModuleList> run::readUntouched(llvm::MemoryBufferRef source,
                                              StringRef targetText,
                                              llvm::LLVMContext &llvmContext) {
  DialectRegistry registry;
  registerDialects(registry);
  registerUpstreamLowering(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  registerUpstreamDialects(context);
  context.printOpOnDiagnostic(false);
  context.allowUnregisteredDialects();
  std::string firstError;
  context.getDiagEngine().registerHandler([&](Diagnostic &diagnostic) {
    if (firstError.empty() &&
        diagnostic.getSeverity() == DiagnosticSeverity::Error)
      firstError = diagnostic.str();
  });

  auto target = cast<TargetAttr>(parseAttribute(targetText, &context));
  Location loc = UnknownLoc::get(&context);
  ModuleList modules;
  if (failed(getInputKind(source) == InputKind::LLVM
                 ? readLLVM(source, loc, llvmContext, modules)
                 : readMlir(source, target, llvmContext, modules)) ||
      llvm::any_of(modules, [&](std::unique_ptr<llvm::Module> &module) {
        return failed(linkLibraries(*module, target, loc));
      }))
    return llvm::createStringError("there is no reference to check against: " +
                                   firstError);
  return modules;
}
