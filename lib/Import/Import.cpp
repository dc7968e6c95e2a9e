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
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/Cloning.h"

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
    return input.getBufferSize() >= 4 &&
           llvm::isBitcode(input.getBuffer().bytes_begin(),
                           input.getBuffer().bytes_end());
  }
  std::unique_ptr<llvm::Module> parse(llvm::LLVMContext &llvmContext);
  std::unique_ptr<llvm::Module> parseBitcode(llvm::LLVMContext &llvmContext);
  Location getLoc(StringRef function) const {
    LocationAttr known = locations.lookup(function);
    return known ? known : fileLoc;
  }
  /// Returns the place of a function that refers to `value`.
  Location getUserLoc(const llvm::Value &value) const;
  LogicalResult verify(const llvm::Module &module) const;
  LogicalResult resolveKernelAliases(llvm::Module &module);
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
  /// Whether the module is no longer what the input holds.
  bool isChanged = false;
  llvm::StringMap<size_t> kernelPositions;
  SmallVector<ImportedUnit, 0> units;
};
} // namespace

std::unique_ptr<llvm::Module>
Importer::parseBitcode(llvm::LLVMContext &llvmContext) {
  std::unique_ptr<llvm::Module> module =
      readBitcode(input.getBuffer(), llvmContext, fileLoc);
  if (!module)
    return nullptr;
  // Bitcode has no lines of its own, but may know those of its source.
  for (llvm::Function &function : *module)
    if (const llvm::DISubprogram *source = function.getSubprogram())
      locations[function.getName()] = FileLineColLoc::get(
          context, source->getFilename(), source->getLine(), 1);
  return module;
}

std::unique_ptr<llvm::Module> Importer::parse(llvm::LLVMContext &llvmContext) {
  if (isBitcode())
    return parseBitcode(llvmContext);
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

LogicalResult kabi::verifyTriple(StringRef triple, Location loc) {
  llvm::Triple parts(triple);
  if (triple.empty() ||
      (parts.isAMDGCN() && parts.getOS() == llvm::Triple::AMDHSA))
    return success();
  return emitError(loc) << "the input is for '" << triple
                        << "', but kabi compiles only for " << targetTriple;
}

/// LLVM's verifier lets these through, and its backend then writes no metadata.
static LogicalResult verifyGroupSizes(const llvm::Function &kernel,
                                      Location loc) {
  for (StringRef name : {"reqd_work_group_size", "work_group_size_hint"}) {
    const llvm::MDNode *sizes = kernel.getMetadata(name);
    if (sizes &&
        (sizes->getNumOperands() != 3 ||
         !llvm::all_of(sizes->operands(), [](llvm::Metadata *size) {
           return llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(size);
         })))
      return emitError(loc) << "!" << name << " of kernel '" << kernel.getName()
                            << "' must be three integers";
  }
  return success();
}

/// A launcher finds a kernel by its descriptor and its metadata, and an alias
/// has neither. So each exported alias becomes a kernel of its own.
LogicalResult Importer::resolveKernelAliases(llvm::Module &module) {
  if (module.alias_empty())
    return success();
  if (failed(verify(module)))
    return failure();
  llvm::SmallSetVector<llvm::Function *, 4> exportedByAlias;
  for (llvm::GlobalAlias &alias :
       llvm::make_early_inc_range(module.aliases())) {
    auto *kernel =
        dyn_cast<llvm::Function>(alias.stripPointerCastsAndAliases());
    if (!kernel || !isKernel(*kernel))
      continue;
    if (!alias.hasLocalLinkage()) {
      Location loc = getLoc(kernel->getName());
      locations[alias.getName()] = loc;
      exportedByAlias.insert(kernel);
      llvm::ValueToValueMapTy copies;
      kernel = llvm::CloneFunction(kernel, copies);
      kernel->takeName(&alias);
      kernel->setLinkage(llvm::GlobalValue::ExternalLinkage);
    }
    alias.replaceAllUsesWith(
        llvm::ConstantExpr::getPointerCast(kernel, alias.getType()));
    alias.eraseFromParent();
    isChanged = true;
  }
  for (llvm::Function *kernel : exportedByAlias) {
    kernel->removeDeadConstantUsers();
    if (kernel->hasLocalLinkage() && kernel->use_empty())
      kernel->eraseFromParent();
  }
  return success();
}

/// Refuses what cannot be compiled before any time is spent on it, and lets the
/// input fill in what the target leaves open.
LogicalResult Importer::survey(llvm::Module &module) {
  if (failed(verifyTriple(module.getTargetTriple().str(), fileLoc)))
    return failure();

  TypeImporter types(context);
  for (llvm::Function &function : module) {
    if (!isKernel(function))
      continue;
    if (!function.hasName() || function.getName().starts_with("\1"))
      return emitError(fileLoc, "a kernel needs a plain name");
    Location loc = getLoc(function.getName());
    if (failed(importSignature(function, types, loc)) ||
        failed(verifyGroupSizes(function, loc)))
      return failure();
    kernelPositions.try_emplace(function.getName(), kernelPositions.size());
  }

  if (kernelPositions.empty())
    return emitError(fileLoc, "the input has no kernel for an AMD GPU: no "
                              "function is defined as amdgpu_kernel");

  std::optional<unsigned> waveSize = target.getWaveSize();
  for (llvm::Function &function : module) {
    std::optional<unsigned> own = getWaveSize(function);
    // Retargeting refuses a size that the chip lacks.
    if (target.getWaveSize() || function.isDeclaration() || !own ||
        !target.getChipInfo().supportsWaveSize(*own))
      continue;
    if (own != waveSize.value_or(*own))
      return emitMixedWaveSizes(getLoc(function.getName()));
    waveSize = own;
  }
  // Only a size that is named may override a function's own.
  if (!target.getWaveSize() && waveSize == target.getEffectiveWaveSize())
    waveSize.reset();

  sourceVersion =
      getCodeObjectVersion(module).value_or(target.getCodeObjectVersion());
  target = TargetAttr::getChecked(
      [&] { return emitError(fileLoc); }, context, target.getChip(),
      target.getAbi(),
      options.keepCodeObjectVersion ? sourceVersion
                                    : target.getCodeObjectVersion(),
      waveSize, target.getMaxPreload(), target.getHostExtension(),
      target.getAllowRecursion(), target.getFeatures(), target.getDeviceLibs(),
      target.getOptLevel(), target.getMath(), target.getLink());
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

Location Importer::getUserLoc(const llvm::Value &value) const {
  if (const auto *instruction = dyn_cast<llvm::Instruction>(&value))
    return getLoc(instruction->getFunction()->getName());
  if (value.use_empty() ||
      !isa<llvm::Instruction, llvm::ConstantExpr>(value.user_back()))
    return fileLoc;
  return getUserLoc(*value.user_back());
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
      failed(retarget(module, target, [&](const llvm::Value &function) {
        return getLoc(function.getName());
      })))
    return failure();
  if (!module.getNamedMetadata(optimizedName))
    backend.optimize(module);
  return checkDefined(module, target, [&](const llvm::Value &value) {
    return getUserLoc(value);
  });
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
    if (hasAny(uses, stockBlockUses) &&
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
  if (failed(resolveKernelAliases(module)) || failed(survey(module)))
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
  if (!isBitcode() || isChanged) {
    if (failed(verify(module)))
      return failure();
    written = writeBitcode(module);
  }
  StringRef bitcode = written.empty() ? input.getBuffer() : StringRef(written);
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
