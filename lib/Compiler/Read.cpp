//===- Read.cpp - Reading input of either kind ----------------------------===//

#include "kabi/Compiler/Compiler.h"

#include "kabi/Conversion/Passes.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Support/DiagnosticPrinter.h"
#include "kabi/Support/Guard.h"
#include "kabi/Target/Backend.h"
#include "kabi/Target/Boundary.h"
#include "kabi/Target/Import.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"

#include <set>

using namespace mlir;
using namespace kabi;

static constexpr StringLiteral byteOrderMark = "\xEF\xBB\xBF";
/// How much of a file is looked at to tell what it is.
static constexpr size_t sampleSize = 4096;

InputKind kabi::getInputKind(llvm::MemoryBufferRef input) {
  StringRef text = input.getBuffer(), name = input.getBufferIdentifier();
  if (isBitcode(text))
    return InputKind::LLVM;
  if (isBytecode(input) || name.ends_with(".mlir"))
    return InputKind::Mlir;
  if (name.ends_with(".ll") || name.ends_with(".bc"))
    return InputKind::LLVM;
  text.consume_front(byteOrderMark);
  static const llvm::Regex startOfLLVM(
      "^([;@$]|(source_filename|target|define|declare|attributes|module asm) |"
      "%[^=]*= *type |![0-9])");
  return startOfLLVM.match(text.ltrim().take_front(sampleSize))
             ? InputKind::LLVM
             : InputKind::Mlir;
}

/// Whether a file's name suggests what one might well try, and kabi cannot
/// read.
static bool isOtherLanguage(StringRef name) {
  return llvm::is_contained({".c", ".f90", ".ptx", ".py", ".s"},
                            llvm::sys::path::extension(name).lower());
}

/// Triton and IREE keep their kernels in a plain module.
static LogicalResult wrapLooseKernels(ModuleOp module) {
  if (llvm::none_of(module.getOps(),
                    [](Operation &op) { return isSourceKernel(&op); }) ||
      !module.getOps<gpu::GPUModuleOp>().empty())
    return success();
  auto triple = module->getAttrOfType<StringAttr>(
      LLVM::LLVMDialect::getTargetTripleAttrName());
  if (triple && failed(verifyTriple(triple, module.getLoc())))
    return failure();
  OpBuilder builder(module.getContext());
  builder.getContext()->loadDialect<gpu::GPUDialect>();
  auto wrapper = gpu::GPUModuleOp::create(builder, module.getLoc(), "kernels");
  wrapper.getBody()->getOperations().splice(wrapper.getBody()->end(),
                                            module.getBody()->getOperations());
  module.push_back(wrapper);
  StringRef assembly = LLVM::LLVMDialect::getModuleLevelAsmAttrName();
  if (Attribute lines = module->removeAttr(assembly))
    wrapper->setAttr(assembly, lines);
  return success();
}

/// Refuses what the parsers would crash on, or report in bytes of their own.
static LogicalResult checkInput(llvm::MemoryBufferRef input, InputKind kind,
                                FileLineColLoc loc) {
  StringRef bytes = input.getBuffer();
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    return emitError(loc, "the input is UTF-16; save it as UTF-8");
  if (bytes.ltrim().empty())
    return emitError(loc, "the input is empty");
  if (!isBitcode(bytes) && !isBytecode(input) &&
      bytes.take_front(sampleSize).contains('\0'))
    return emitError(loc,
                     "the input is not text, LLVM bitcode or MLIR bytecode");
  if (std::optional<DeepNesting> deep = findDeepNesting(bytes, kind))
    return emitError(
        FileLineColLoc::get(loc.getFilename(), deep->line, deep->column),
        DeepNesting::getMessage());
  return success();
}

/// Returns `input` as the parsers need it, or null after a diagnostic.
static std::unique_ptr<llvm::MemoryBuffer>
openInput(llvm::MemoryBufferRef input, FileLineColLoc loc) {
  StringRef bytes = input.getBuffer();
  bytes.consume_front(byteOrderMark);
  // The copy ends in a NUL.
  std::unique_ptr<llvm::MemoryBuffer> buffer =
      llvm::MemoryBuffer::getMemBufferCopy(bytes, input.getBufferIdentifier());
  if (failed(checkInput(*buffer, getInputKind(*buffer), loc)))
    return nullptr;
  return buffer;
}

static OwningOpRef<ModuleOp>
readMlir(std::unique_ptr<llvm::MemoryBuffer> buffer, Location loc) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(buffer), SMLoc());
  OwningOpRef<ModuleOp> module;
  // The bytecode reader trusts some of what it reads.
  if (failed(runGuarded(loc, "MLIR's reader", [&] {
        module = parseSourceFile<ModuleOp>(sources, loc.getContext());
        return module ? wrapLooseKernels(*module) : failure();
      })))
    return nullptr;
  return module;
}

static OwningOpRef<ModuleOp> readLLVMIR(llvm::MemoryBufferRef input,
                                        Location loc,
                                        const CompileOptions &options) {
  ImportOptions importOptions{makeTarget(options.target, nullptr, loc),
                              !options.target.codeObjectVersion,
                              options.target.keepFlat};
  if (!importOptions.target)
    return nullptr;
  OwningOpRef<gpu::GPUModuleOp> kernels = importLLVMIR(input, importOptions);
  if (!kernels)
    return nullptr;
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  module->push_back(kernels.release());
  return module;
}

OwningOpRef<ModuleOp> kabi::readModule(llvm::MemoryBufferRef input,
                                       MLIRContext &context,
                                       const CompileOptions &options) {
  TimingScope timing =
      options.timing ? options.timing->nest("Reading") : TimingScope();
  if (failed(verifyOptions(options.target, &context)))
    return nullptr;
  FileLineColLoc loc = getFileLoc(input.getBufferIdentifier(), context);
  std::unique_ptr<llvm::MemoryBuffer> buffer = openInput(input, loc);
  if (!buffer)
    return nullptr;
  bool isMlir = getInputKind(*buffer) == InputKind::Mlir;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    if (isOtherLanguage(input.getBufferIdentifier()))
      diagnostic.attachNote(loc)
          << "this was read as " << (isMlir ? "MLIR" : "LLVM IR")
          << "; kabi takes MLIR and LLVM IR, and kabi-compile HIP and OpenCL";
    return failure();
  });
  return isMlir ? readMlir(std::move(buffer), loc)
                : readLLVMIR(*buffer, loc, options);
}

FailureOr<std::string> kabi::rewriteBoundary(llvm::MemoryBufferRef input,
                                             MLIRContext &context,
                                             const CompileOptions &options) {
  StringRef name = input.getBufferIdentifier(), bytes = input.getBuffer();
  FileLineColLoc loc = getFileLoc(name, context);
  bytes.consume_front(byteOrderMark);
  if (isBitcode(bytes) || isBytecode(input))
    return emitError(loc, "only the text of LLVM IR can have its boundary "
                          "rewritten");
  if (failed(checkInput({bytes, name}, InputKind::LLVM, loc)))
    return failure();

  // The other backend goes by the IR for all of these.
  CompileOptions layout = options;
  layout.target.codeObjectVersion = {};
  layout.target.link = {};
  return replaceBoundaries(
      {bytes, name}, context, [&](llvm::MemoryBufferRef standIns) {
        OwningOpRef<ModuleOp> module = readLLVMIR(standIns, loc, layout);
        return module ? compile(*module, layout, Output::LLVMIR)
                      : FailureOr<std::string>();
      });
}

static std::unique_ptr<llvm::Module> readPart(llvm::MemoryBufferRef input,
                                              llvm::LLVMContext &context,
                                              FileLineColLoc loc) {
  std::unique_ptr<llvm::MemoryBuffer> buffer = openInput(input, loc);
  if (!buffer || failed(verifyProducer(*buffer, loc)))
    return nullptr;
  std::unique_ptr<llvm::Module> module =
      isBitcode(buffer->getBuffer())
          ? readBitcode(buffer->getBuffer(), context, loc)
          : parseLLVMText(*buffer, context, *loc.getContext());
  ScopedDiagnosticHandler handler(loc.getContext(), suspectNewerIR);
  return module && succeeded(verifyLLVM(*module, loc)) ? std::move(module)
                                                       : nullptr;
}

/// A mark such as `!kabi.optimized` speaks of a whole module.
static std::set<StringRef> getMarks(const llvm::Module &module) {
  std::set<StringRef> marks;
  for (const llvm::NamedMDNode &node : module.named_metadata())
    if (node.getName().starts_with("kabi."))
      marks.insert(node.getName());
  return marks;
}

/// The linker would drop a kernel that nothing calls. It would also take one
/// file's `static` kernel for another's, since clang exports them all.
static void keepThroughLinking(llvm::Function &kernel, llvm::Module *earlier,
                               size_t position) {
  static const llvm::Regex mayBeStatic("^_Z.*(L[0-9]|_GLOBAL__N_)");
  if (kernel.hasLocalLinkage() || mayBeStatic.match(kernel.getName())) {
    kernel.setLinkage(llvm::GlobalValue::ExternalLinkage);
    kernel.setComdat(nullptr);
    if (earlier && earlier->getNamedValue(kernel.getName()))
      kernel.setName(kernel.getName() + "." + Twine(position + 1));
  } else if (kernel.hasLinkOnceLinkage()) {
    kernel.setLinkage(llvm::GlobalValue::WeakODRLinkage);
  }
}

static OwningOpRef<ModuleOp> readLinked(ArrayRef<llvm::MemoryBufferRef> inputs,
                                        MLIRContext &context,
                                        const CompileOptions &options) {
  std::string name = llvm::join(
      llvm::map_range(inputs,
                      std::mem_fn(&llvm::MemoryBufferRef::getBufferIdentifier)),
      " + ");
  std::string bitcode;
  auto link = [&](llvm::LLVMContext &llvmContext) -> LogicalResult {
    std::unique_ptr<llvm::Module> whole;
    std::optional<llvm::Linker> linker;
    for (auto [position, input] : llvm::enumerate(inputs)) {
      FileLineColLoc loc = getFileLoc(input.getBufferIdentifier(), context);
      std::unique_ptr<llvm::Module> part = readPart(input, llvmContext, loc);
      if (!part || failed(verifyTriple(part->getTargetTriple().str(), loc)))
        return failure();
      part->setTargetTriple(llvm::Triple(targetTriple));
      for (llvm::Function &kernel : llvm::make_filter_range(*part, isKernel))
        keepThroughLinking(kernel, whole.get(), position);
      if (!whole) {
        whole = std::move(part);
        linker.emplace(*whole);
      } else if (getMarks(*part) != getMarks(*whole)) {
        return emitError(loc, "this file has other !kabi marks than those "
                              "before it; compile it apart");
      } else if (linker->linkInModule(std::move(part))) {
        return failure();
      }
    }
    bitcode = writeBitcode(*whole);
    return success();
  };
  if (failed(withLLVMContext(getFileLoc(name, context), link)))
    return nullptr;
  return readModule({bitcode, name}, context, options);
}

FailureOr<SmallVector<OwningOpRef<ModuleOp>>>
kabi::readModules(ArrayRef<llvm::MemoryBufferRef> inputs, MLIRContext &context,
                  const CompileOptions &options) {
  SmallVector<OwningOpRef<ModuleOp>> modules;
  SmallVector<llvm::MemoryBufferRef> linked;
  for (llvm::MemoryBufferRef input : inputs) {
    if (getInputKind(input) == InputKind::LLVM)
      linked.push_back(input);
    else if (!modules.emplace_back(readModule(input, context, options)))
      return failure();
  }
  if (!linked.empty() &&
      !modules.emplace_back(linked.size() == 1
                                ? readModule(linked.front(), context, options)
                                : readLinked(linked, context, options)))
    return failure();
  return modules;
}
