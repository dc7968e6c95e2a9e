//===- Read.cpp - Reading input of either kind ----------------------------===//

#include "kabi/Compiler/Compiler.h"

#include "kabi/Conversion/Passes.h"
#include "kabi/Support/Guard.h"
#include "kabi/Target/Boundary.h"
#include "kabi/Target/Import.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"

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
  StringRef name = input.getBufferIdentifier(), bytes = input.getBuffer();
  auto loc = FileLineColLoc::get(&context, name, 0, 0);
  bytes.consume_front(byteOrderMark);
  // The parsers need their text to end in a NUL.
  std::unique_ptr<llvm::MemoryBuffer> buffer =
      llvm::MemoryBuffer::getMemBufferCopy(bytes, name);

  InputKind kind = getInputKind(*buffer);
  if (failed(checkInput(*buffer, kind, loc)))
    return nullptr;
  if (kind == InputKind::Mlir)
    return readMlir(std::move(buffer), loc);
  return readLLVMIR(*buffer, loc, options);
}

FailureOr<std::string> kabi::rewriteBoundary(llvm::MemoryBufferRef input,
                                             MLIRContext &context,
                                             const CompileOptions &options) {
  StringRef name = input.getBufferIdentifier(), bytes = input.getBuffer();
  auto loc = FileLineColLoc::get(&context, name, 0, 0);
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
