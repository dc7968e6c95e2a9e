//===- Read.cpp - Reading input of either kind ----------------------------===//

#include "kabi/Compiler/Compiler.h"

#include "kabi/Conversion/Passes.h"
#include "kabi/Import/Import.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace kabi;

static constexpr StringLiteral byteOrderMark = "\xEF\xBB\xBF";

InputKind kabi::getInputKind(llvm::MemoryBufferRef input) {
  StringRef text = input.getBuffer(), name = input.getBufferIdentifier();
  if (llvm::isBitcode(text.bytes_begin(), text.bytes_end()))
    return InputKind::LLVM;
  if (isBytecode(input) || name.ends_with(".mlir"))
    return InputKind::Mlir;
  if (name.ends_with(".ll") || name.ends_with(".bc"))
    return InputKind::LLVM;
  text.consume_front(byteOrderMark);
  static const llvm::Regex startOfLLVM(
      "^([;@$]|(source_filename|target|define|declare|attributes|module asm) |"
      "%[^=]*= *type |![0-9])");
  return startOfLLVM.match(text.ltrim().take_front(4096)) ? InputKind::LLVM
                                                          : InputKind::Mlir;
}

/// Triton and IREE keep their kernels in a plain module.
static void wrapLooseKernels(ModuleOp module) {
  if (llvm::none_of(module.getOps(),
                    [](Operation &op) { return isSourceKernel(&op); }) ||
      !module.getOps<gpu::GPUModuleOp>().empty())
    return;
  OpBuilder builder(module.getContext());
  builder.getContext()->loadDialect<gpu::GPUDialect>();
  auto wrapper = gpu::GPUModuleOp::create(builder, module.getLoc(), "kernels");
  wrapper.getBody()->getOperations().splice(wrapper.getBody()->end(),
                                            module.getBody()->getOperations());
  module.push_back(wrapper);
  StringRef assembly = LLVM::LLVMDialect::getModuleLevelAsmAttrName();
  if (Attribute lines = module->removeAttr(assembly))
    wrapper->setAttr(assembly, lines);
}

OwningOpRef<ModuleOp> kabi::readModule(llvm::MemoryBufferRef input,
                                       MLIRContext &context,
                                       const CompileOptions &options) {
  TimingScope timing =
      options.timing ? options.timing->nest("Reading") : TimingScope();
  StringRef name = input.getBufferIdentifier(), bytes = input.getBuffer();
  Location loc = FileLineColLoc::get(&context, name, 0, 0);
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    emitError(loc, "the input is UTF-16; save it as UTF-8");
    return nullptr;
  }
  bytes.consume_front(byteOrderMark);
  // The parsers need their text to end in a NUL.
  std::unique_ptr<llvm::MemoryBuffer> buffer =
      llvm::MemoryBuffer::getMemBufferCopy(bytes, name);

  if (getInputKind(input) == InputKind::Mlir) {
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(std::move(buffer), SMLoc());
    OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
    if (module)
      wrapLooseKernels(*module);
    return module;
  }

  ImportOptions importOptions{makeTarget(options.target, nullptr, loc),
                              !options.target.codeObjectVersion,
                              options.target.keepFlat, options.progress};
  if (!importOptions.target)
    return nullptr;
  OwningOpRef<gpu::GPUModuleOp> kernels = importLLVMIR(*buffer, importOptions);
  if (!kernels)
    return nullptr;
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  module->push_back(kernels.release());
  return module;
}
