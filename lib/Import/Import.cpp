//===- Import.cpp - From LLVM IR to kabi kernels --------------------------===//

#include "kabi/Import/Import.h"

#include "Prepare.h"
#include "RaiseKernel.h"
#include "Split.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Target/Backend.h"
#include "kabi/Target/DeviceLibs.h"
#include "kabi/Target/Emit.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace kabi;

namespace {
struct ImportedUnit {
  std::string bitcode;
  SmallVector<RaisedKernel, 0> kernels;
};

class Importer {
public:
  Importer(llvm::MemoryBufferRef input, const ImportOptions &options)
      : input(input), options(options), target(options.target),
        context(target.getContext()),
        fileLoc(
            FileLineColLoc::get(context, input.getBufferIdentifier(), 0, 0)) {}

  OwningOpRef<gpu::GPUModuleOp> run();

private:
  bool isBitcode() const {
    return llvm::isBitcode(input.getBuffer().bytes_begin(),
                           input.getBuffer().bytes_end());
  }
  std::unique_ptr<llvm::Module> parse(llvm::LLVMContext &llvmContext);
  Location getLoc(StringRef function) const {
    LocationAttr known = locations.lookup(function);
    return known ? known : fileLoc;
  }
  LogicalResult verify(const llvm::Module &module) const;
  LogicalResult survey(llvm::Module &module);
  LogicalResult importAll(llvm::Module &module);
  LogicalResult optimize(llvm::Module &module);
  LogicalResult importUnit(llvm::Module &module, size_t index);
  std::string getUnitName(size_t index) const {
    return "kabi.unit" + std::to_string(index);
  }

  llvm::MemoryBufferRef input;
  const ImportOptions &options;
  TargetAttr target;
  MLIRContext *context;
  LocationAttr fileLoc;
  llvm::StringMap<LocationAttr> locations;
  /// The code object version whose offsets the input uses.
  unsigned sourceVersion = 0;
  llvm::StringMap<size_t> kernelPositions;
  SmallVector<ImportedUnit, 0> units;
};
} // namespace

std::unique_ptr<llvm::Module> Importer::parse(llvm::LLVMContext &llvmContext) {
  if (isBitcode())
    return readBitcode(input.getBuffer(), llvmContext, fileLoc);
  auto at = [&](int line, int column) {
    return FileLineColLoc::get(context, input.getBufferIdentifier(), line,
                               column + 1);
  };
  llvm::SMDiagnostic error;
  llvm::AsmParserContext places;
  std::unique_ptr<llvm::Module> module = llvm::parseAssembly(
      input, error, llvmContext, nullptr,
      [](StringRef, StringRef) {
        return getAMDGPUDataLayout().getStringRepresentation();
      },
      &places);
  if (!module) {
    emitError(at(error.getLineNo(), error.getColumnNo()), error.getMessage());
    return nullptr;
  }
  for (llvm::Function &function : *module)
    if (std::optional<llvm::FileLocRange> place =
            places.getFunctionLocation(&function))
      locations[function.getName()] =
          at(place->Start.Line + 1, place->Start.Col);
  return module;
}

/// Refuses what cannot be compiled before any time is spent on it, and lets the
/// input fill in what the target leaves open.
LogicalResult Importer::survey(llvm::Module &module) {
  const llvm::Triple &triple = module.getTargetTriple();
  if (!triple.empty() &&
      (!triple.isAMDGCN() || triple.getOS() != llvm::Triple::AMDHSA))
    return emitError(fileLoc)
           << "the input is for '" << triple.str()
           << "', but kabi compiles only for " << targetTriple;

  TypeImporter types(context);
  std::optional<unsigned> waveSize = target.getWaveSize();
  for (llvm::Function &function : module) {
    if (!isKernel(function))
      continue;
    if (!function.hasName() || function.getName().starts_with("\1"))
      return emitError(fileLoc, "a kernel needs a plain name");
    if (failed(importSignature(function, types, getLoc(function.getName()))))
      return failure();
    kernelPositions.try_emplace(function.getName(), kernelPositions.size());
    if (!waveSize && target.getChipInfo().supportsWaveSize(
                         getWaveSize(function).value_or(0)))
      waveSize = getWaveSize(function);
  }

  sourceVersion =
      getCodeObjectVersion(module).value_or(target.getCodeObjectVersion());
  target = TargetAttr::getChecked(
      [&] { return emitError(fileLoc); }, context, target.getChip(),
      target.getAbi(),
      options.keepCodeObjectVersion ? sourceVersion
                                    : target.getCodeObjectVersion(),
      waveSize, target.getMaxPreload(), target.getHostExtension(),
      target.getAllowRecursion(), target.getFeatures(), target.getDeviceLibs(),
      target.getLink());
  return success(bool(target));
}

LogicalResult Importer::verify(const llvm::Module &module) const {
  if (!llvm::verifyModule(module))
    return success();
  auto broken = llvm::find_if(module, [](const llvm::Function &function) {
    return !function.isDeclaration() && llvm::verifyFunction(function);
  });
  return verifyLLVM(module, broken == module.end() ? Location(fileLoc)
                                                   : getLoc(broken->getName()));
}

LogicalResult Importer::optimize(llvm::Module &module) {
  if (failed(verify(module)))
    return failure();
  setCodeObjectVersion(module, sourceVersion);
  prepareModule(module, options.keepFlat);
  Backend backend(target);
  // This turns OpenCL's printf into calls that the libraries define.
  if (module.getFunction("printf"))
    backend.runPasses(module, "amdgpu-printf-runtime-binding");
  if (failed(linkDeviceLibs(module, target, fileLoc)) ||
      failed(retarget(module, target, fileLoc)))
    return failure();
  if (!module.getNamedMetadata(optimizedName))
    backend.optimize(module);

  for (llvm::Function &function : module) {
    if (!function.isDeclaration() || function.isIntrinsic() ||
        function.use_empty())
      continue;
    auto *user = dyn_cast<llvm::Instruction>(function.user_back());
    return emitUndefinedFunction(user ? getLoc(user->getFunction()->getName())
                                      : Location(fileLoc),
                                 function.getName(), target);
  }
  return success();
}

LogicalResult Importer::importUnit(llvm::Module &module, size_t index) {
  if (failed(optimize(module)))
    return failure();
  TypeImporter types(context);
  for (llvm::Function *function :
       llvm::filter_to_vector(llvm::make_pointer_range(module),
                              [](llvm::Function *f) { return isKernel(*f); })) {
    // No symbol of the input can be meant by a name with a space.
    FailureOr<RaisedKernel> raised =
        raiseKernel(*function, ("body of " + function->getName()).str(),
                    getUnitName(index), types, getLoc(function->getName()));
    if (failed(raised))
      return failure();
    KernelOp kernel = *raised->kernel;
    Uses uses = getKABIDialect(kernel)
                    .getUsesAttrHelper()
                    .getAttr(*raised->body)
                    .getValue();
    kernel.walk([&](ImplicitOp op) { uses |= toUses(op.getField()); });
    if (hasAny(uses, Uses::BlockPtr) &&
        (sourceVersion < 5) != (target.getCodeObjectVersion() < 5))
      return emitError(kernel.getLoc())
             << "kernel '" << kernel.getSymName()
             << "' addresses the implicit block of "
             << "code object v" << sourceVersion << ", which v"
             << target.getCodeObjectVersion() << " lays out otherwise";
    units[index].kernels.push_back(std::move(*raised));
  }
  units[index].bitcode = writeBitcode(module);
  return success();
}

LogicalResult Importer::importAll(llvm::Module &module) {
  if (failed(survey(module)))
    return failure();
  ModuleSplit split(module);
  if (const llvm::GlobalValue *function = split.findRecursion();
      function && !target.getAllowRecursion())
    return emitError(getLoc(function->getName()))
           << "'" << function->getName() << "' " << recursionMessage;
  units.resize(split.getNumUnits());
  if (units.size() == 1)
    return importUnit(module, 0);

  // LLVM contexts are not thread-safe, so each unit reads the input for itself.
  std::string written;
  if (!isBitcode()) {
    if (failed(verify(module)))
      return failure();
    written = writeBitcode(module);
  }
  StringRef bitcode = isBitcode() ? input.getBuffer() : StringRef(written);
  return forEachUnit(
      context, units.size(), "optimising", options.progress, [&](size_t i) {
        return withLLVMContext(
            fileLoc, [&](llvm::LLVMContext &llvmContext) -> LogicalResult {
              std::unique_ptr<llvm::Module> part =
                  readBitcode(bitcode, llvmContext, fileLoc, /*lazy=*/true);
              if (!part)
                return failure();
              if (llvm::Error error = split.keepOnlyUnit(*part, i))
                return emitError(fileLoc, "cannot read the bitcode: ")
                       << toString(std::move(error));
              return importUnit(*part, i);
            });
      });
}

OwningOpRef<gpu::GPUModuleOp> Importer::run() {
  if (failed(withLLVMContext(fileLoc, [&](llvm::LLVMContext &llvmContext) {
        std::unique_ptr<llvm::Module> module = parse(llvmContext);
        return module ? importAll(*module) : failure();
      })))
    return nullptr;

  OpBuilder builder(context);
  OwningOpRef<gpu::GPUModuleOp> module = gpu::GPUModuleOp::create(
      builder, fileLoc, "kernels", ArrayRef<Attribute>(target));
  if (options.keepFlat)
    getKABIDialect(*module).getKeepFlatAttrHelper().setAttr(
        *module, builder.getUnitAttr());
  SmallVector<RaisedKernel *> kernels(kernelPositions.size());
  for (ImportedUnit &unit : units)
    for (RaisedKernel &raised : unit.kernels)
      kernels[kernelPositions.at(raised.kernel->getSymName())] = &raised;
  builder.setInsertionPointToEnd(module->getBody());
  for (RaisedKernel *raised : kernels) {
    builder.insert(raised->kernel.release());
    builder.insert(raised->body.release());
  }
  for (auto [index, unit] : llvm::enumerate(units))
    BitcodeOp::create(builder, fileLoc, getUnitName(index), /*bodies=*/true,
                      unit.bitcode);
  return module;
}

OwningOpRef<gpu::GPUModuleOp> kabi::importLLVMIR(llvm::MemoryBufferRef input,
                                                 const ImportOptions &options) {
  options.target.getContext()->loadDialect<ROCDL::ROCDLDialect>();
  return Importer(input, options).run();
}
