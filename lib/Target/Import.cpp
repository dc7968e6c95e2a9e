//===- Import.cpp - From LLVM IR to kabi kernels --------------------------===//

#include "kabi/Target/Import.h"

#include "SourceSignature.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/LLVMIR/IRText.h"
#include "kabi/Support/DiagnosticPrinter.h"
#include "kabi/Target/Backend.h"
#include "kabi/Target/KnownSplits.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace mlir;
using namespace kabi;

/// The function attribute that caps the preloaded dwords of one kernel.
static constexpr StringLiteral maxPreloadName = "kabi-max-preload";
static constexpr StringLiteral unitName = "kabi.input";
static constexpr StringLiteral uniformName = "uniform-work-group-size";
static constexpr StringLiteral newerText =
    "newer than LLVM 22, which kabi compiles with; ";

LogicalResult kabi::verifyProducer(llvm::MemoryBufferRef input, Location loc,
                                   StringRef advice) {
  std::string producer =
      llvm::expectedToOptional(llvm::getBitcodeProducerString(input))
          .value_or("");
  StringRef version = StringRef(producer).drop_until(llvm::isDigit);
  unsigned major = 0;
  if (version.take_while(llvm::isDigit).getAsInteger(10, major) ||
      major <= LLVM_VERSION_MAJOR)
    return success();
  return emitError(loc) << "the bitcode is from LLVM " << version << ", "
                        << newerText << advice;
}

LogicalResult kabi::suspectNewerIR(Diagnostic &diagnostic) {
  diagnostic.attachNote() << "the IR may be " << newerText << newerIRAdvice;
  return failure();
}

std::unique_ptr<llvm::Module>
kabi::parseLLVMText(llvm::MemoryBufferRef input, llvm::LLVMContext &llvmContext,
                    MLIRContext &context, llvm::AsmParserContext *places) {
  llvm::SMDiagnostic error;
  if (std::unique_ptr<llvm::Module> module = llvm::parseAssembly(
          input, error, llvmContext, nullptr,
          [](StringRef, StringRef) {
            return getAMDGPUDataLayout().getStringRepresentation();
          },
          places))
    return module;
  StringRef name = input.getBufferIdentifier();
  text::Module outline(input.getBuffer());
  if (StringRef triple = outline.getString("triple"); isNewerTriple(triple)) {
    (void)verifyTriple(triple, getFileLoc(name, context));
    return nullptr;
  }
  // Every LLVM prints plain ASCII.
  std::optional<ScopedDiagnosticHandler> handler;
  if (llvm::all_of(error.getLineContents(),
                   [](char c) { return llvm::isPrint(c) || c == '\t'; }))
    handler.emplace(&context, suspectNewerIR);
  emitError(FileLineColLoc::get(&context, name, std::max(error.getLineNo(), 0),
                                error.getColumnNo() + 1),
            error.getMessage());
  return nullptr;
}

namespace {
class Importer {
public:
  Importer(llvm::MemoryBufferRef input, const ImportOptions &options)
      : input(input), options(options), target(options.target),
        context(target.getContext()),
        fileLoc(getFileLoc(input.getBufferIdentifier(), *context)) {}

  OwningOpRef<gpu::GPUModuleOp> run();

private:
  std::unique_ptr<llvm::Module> parse(llvm::LLVMContext &llvmContext);
  std::unique_ptr<llvm::Module> parseBitcode(llvm::LLVMContext &llvmContext);
  Location getLoc(StringRef function) const {
    LocationAttr known = locations.lookup(function);
    return known ? known : fileLoc;
  }
  LogicalResult verify(const llvm::Module &module) const {
    ScopedDiagnosticHandler handler(context, suspectNewerIR);
    return verifyLLVM(module, fileLoc, [&](const llvm::Value &function) {
      return getLoc(function.getName());
    });
  }
  LogicalResult resolveKernelAliases(llvm::Module &module);
  LogicalResult survey(llvm::Module &module);
  LogicalResult importKernel(llvm::Function &source, OpBuilder &builder);
  LogicalResult importAll(llvm::Module &module, OpBuilder &builder);

  llvm::MemoryBufferRef input;
  const ImportOptions &options;
  TargetAttr target;
  MLIRContext *context;
  LocationAttr fileLoc;
  llvm::StringMap<LocationAttr> locations;
  /// Whether the module is no longer what the input holds.
  bool isChanged = false;
  TypeImporter types{context};
};
} // namespace

std::unique_ptr<llvm::Module>
Importer::parseBitcode(llvm::LLVMContext &llvmContext) {
  if (failed(verifyProducer(input, fileLoc)))
    return nullptr;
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
  if (isBitcode(input.getBuffer()))
    return parseBitcode(llvmContext);
  llvm::AsmParserContext places;
  std::unique_ptr<llvm::Module> module =
      parseLLVMText(input, llvmContext, *context, &places);
  if (!module)
    return nullptr;
  for (llvm::Function &function : *module)
    if (std::optional<llvm::FileLocRange> place =
            places.getFunctionLocation(&function))
      locations[function.getName()] =
          FileLineColLoc::get(context, input.getBufferIdentifier(),
                              place->Start.Line + 1, place->Start.Col + 1);
  return module;
}

LogicalResult kabi::verifyTriple(StringRef triple, Location loc) {
  llvm::Triple parts(triple);
  if (triple.empty() ||
      (parts.isAMDGCN() && parts.getOS() == llvm::Triple::AMDHSA))
    return success();
  if (isNewerTriple(triple))
    return emitError(loc) << "IR for '" << triple << "' is " << newerText
                          << newerIRAdvice;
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

  for (llvm::Function &function : module) {
    // Newer releases write this without its value.
    if (llvm::Attribute uniform = function.getFnAttribute(uniformName);
        uniform.isValid() && uniform.getValueAsString().empty()) {
      function.addFnAttr(uniformName, "true");
      isChanged = true;
    }
    if (!isKernel(function))
      continue;
    if (!function.hasName() || function.getName().starts_with("\1"))
      return emitError(fileLoc, "a kernel needs a plain name");
    if (failed(verifyGroupSizes(function, getLoc(function.getName()))))
      return failure();
  }

  if (llvm::none_of(module, isKernel))
    return emitError(fileLoc, noKernelMessage);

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

  unsigned sourceVersion =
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

/// Carries over what the rewrites must know; the rest stays with the body.
static void importMarks(const llvm::Function &source, KernelOp kernel) {
  Builder builder(kernel);
  kernel->setAttr(
      ROCDL::ROCDLDialect::getUniformWorkGroupSizeAttrName(),
      builder.getBoolAttr(
          source.getFnAttribute(uniformName).getValueAsString() == "true"));
  llvm::Attribute sizes = source.getFnAttribute("amdgpu-flat-work-group-size");
  kernel->setAttr(
      ROCDL::ROCDLDialect::FlatWorkGroupSizeAttrHelper::getNameStr(),
      builder.getStringAttr(sizes.isValid() ? sizes.getValueAsString()
                                            : "1,1024"));
  for (StringRef name : std::initializer_list<StringRef>{
           implicitBytesName, kernelAbiName, sgprLimitName, "device-init",
           "device-fini"})
    if (llvm::Attribute entry = source.getFnAttribute(name); entry.isValid())
      setPassthrough(kernel, name, entry.getValueAsString());
  if (source.hasFnAttribute(maxPreloadName))
    kernel.setMaxPreload(std::min<uint64_t>(
        source.getFnAttributeAsParsedInteger(maxPreloadName), INT32_MAX));
  // The device and OpenMP's runtime launch these with stock bytes.
  if (source.hasMetadata(llvm::LLVMContext::MD_associated) ||
      isOpenMP(*source.getParent()))
    kernel.setAbi(Abi::Preserve);
}

LogicalResult Importer::importKernel(llvm::Function &source,
                                     OpBuilder &inModule) {
  Location loc = getLoc(source.getName());
  FailureOr<SmallVector<Attribute>> signature =
      importSignature(source, types, loc);
  if (failed(signature))
    return failure();
  auto kernel = KernelOp::create(inModule, loc, source.getName(), *signature);
  importMarks(source, kernel);

  auto builder = OpBuilder::atBlockEnd(&kernel.front());
  SmallVector<Value> operands;
  for (llvm::Argument &parameter : source.args()) {
    unsigned index = parameter.getArgNo();
    ArgumentAttr argument = kernel.getSourceArgument(index);
    // The body gets an aggregate by reference.
    if (argument.getByRef() || parameter.getType()->isAggregateType())
      operands.push_back(SpanOp::create(
          builder, loc, builder.getType<LLVM::LLVMPointerType>(ConstantSpace),
          index, 0, argument.getByteSize()));
    else
      operands.push_back(
          ArgOp::create(builder, loc, argument.getType(), index));
  }
  BodyOp::create(builder, loc, source.getName(), unitName, operands);
  ReturnOp::create(builder, loc);
  return kernel.verify();
}

LogicalResult Importer::importAll(llvm::Module &module, OpBuilder &builder) {
  if (failed(resolveKernelAliases(module)) || failed(survey(module)))
    return failure();
  // Errors that are found later are reported at their functions.
  SmallVector<Location> places;
  for (llvm::Function &function : module) {
    if (isKernel(function) && failed(importKernel(function, builder)))
      return failure();
    if (LocationAttr place = locations.lookup(function.getName()))
      places.push_back(
          NameLoc::get(builder.getStringAttr(function.getName()), place));
  }

  if (!isBitcode(input.getBuffer()) && failed(verify(module)))
    return failure();
  isChanged |= passAggregatesByRef(module);
  std::string written;
  if (!isBitcode(input.getBuffer()) || isChanged)
    written = writeBitcode(module);
  auto unit = BitcodeOp::create(
      builder,
      FusedLoc::get(
          context, {fileLoc},
          builder.getArrayAttr(llvm::to_vector_of<Attribute>(places))),
      unitName, /*bodies=*/true,
      written.empty() ? input.getBuffer() : StringRef(written));
  if (written.empty() && target.getLink().empty())
    rememberSplit(unit, module);
  return success();
}

OwningOpRef<gpu::GPUModuleOp> Importer::run() {
  OpBuilder builder(context);
  OwningOpRef<gpu::GPUModuleOp> kernels =
      gpu::GPUModuleOp::create(builder, fileLoc, "kernels");
  builder.setInsertionPointToEnd(kernels->getBody());
  if (failed(withLLVMContext(fileLoc,
                             [&](llvm::LLVMContext &llvmContext) {
                               std::unique_ptr<llvm::Module> module =
                                   parse(llvmContext);
                               return module ? importAll(*module, builder)
                                             : failure();
                             })) ||
      failed(adoptMarks(*kernels)))
    return nullptr;
  kernels->setTargetsAttr(builder.getArrayAttr(target));
  if (options.keepFlat)
    getKABIDialect(*kernels).getKeepFlatAttrHelper().setAttr(
        *kernels, builder.getUnitAttr());
  return kernels;
}

OwningOpRef<gpu::GPUModuleOp> kabi::importLLVMIR(llvm::MemoryBufferRef input,
                                                 const ImportOptions &options) {
  options.target.getContext()->loadDialect<ROCDL::ROCDLDialect>();
  return Importer(input, options).run();
}
