//===- Modules.cpp - Reading, writing and checking LLVM IR ----------------===//

#include "kabi/Target/Backend.h"

#include "kabi/Dialect/TypeLayout.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;
using namespace kabi;

LogicalResult kabi::verifyLLVM(const Module &module, mlir::Location loc,
                               Locator locate) {
  std::string text;
  raw_string_ostream stream(text);
  if (!verifyModule(module, &stream))
    return success();
  auto broken = find_if(module, [](const Function &function) {
    return !function.isDeclaration() && verifyFunction(function);
  });
  if (locate && broken != module.end())
    loc = locate(*broken);
  return mlir::emitError(loc, "invalid LLVM IR: ") << StringRef(text).trim();
}

std::unique_ptr<Module> kabi::readBitcode(StringRef bitcode,
                                          LLVMContext &context,
                                          mlir::Location loc, bool lazy) {
  MemoryBufferRef buffer(bitcode, "kabi");
  ParserCallbacks callbacks([](StringRef, StringRef) {
    return getAMDGPUDataLayout().getStringRepresentation();
  });
  Expected<std::unique_ptr<Module>> module =
      lazy ? getLazyBitcodeModule(buffer, context, false, false, callbacks)
           : parseBitcodeFile(buffer, context, callbacks);
  if (module)
    return std::move(*module);
  mlir::emitError(loc, "cannot read the bitcode: ")
      << toString(module.takeError());
  return nullptr;
}

std::string kabi::writeBitcode(const Module &module) {
  SmallVector<char, 0> buffer;
  {
    // Use lists steer the backend, so they must be as if nothing was written.
    BitcodeWriter writer(buffer);
    writer.writeModule(module, /*ShouldPreserveUseListOrder=*/true);
    writer.writeStrtab();
  }
  return {buffer.begin(), buffer.end()};
}

std::optional<unsigned> kabi::getCodeObjectVersion(const Module &module) {
  auto *flag = mdconst::dyn_extract_or_null<ConstantInt>(
      module.getModuleFlag(codeObjectVersionName));
  if (!flag)
    return std::nullopt;
  return flag->getLimitedValue(UINT_MAX) / 100;
}

void kabi::setCodeObjectVersion(Module &module, unsigned version) {
  module.setModuleFlag(Module::Error, codeObjectVersionName, 100 * version);
}
