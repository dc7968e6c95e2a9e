//===- Inputs.cpp - The bitcode of a device link, as one module -----------===//

#include "Steps.h"

#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Support/DiagnosticPrinter.h"
#include "kabi/Target/Import.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Object/Archive.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace kabi;
using namespace kabi::hip;

namespace {
struct Reader {
  LogicalResult addFile(StringRef path, std::unique_ptr<Module> &into);
  LogicalResult add(MemoryBufferRef bytes, std::unique_ptr<Module> &into);
  mlir::Location locate(StringRef name) const {
    return getFileLoc(name, *loc.getContext());
  }

  LLVMContext &context;
  mlir::Location loc;
};
} // namespace

LogicalResult Reader::add(MemoryBufferRef bytes,
                          std::unique_ptr<Module> &into) {
  mlir::Location place = locate(bytes.getBufferIdentifier());
  if (!isBitcode(bytes.getBuffer()))
    return mlir::emitError(place)
           << "kabi needs device code as bitcode, and this is compiled "
              "already; give clang kabi's --config in each step, and not "
              "-fno-offload-lto, nor, in clang 19, --offload-new-driver "
              "with -fgpu-rdc";
  if (failed(verifyProducer(bytes, place, "use clang 22 or an older one")))
    return failure();
  std::unique_ptr<Module> part = readBitcode(bytes.getBuffer(), context, place);
  if (!part || failed(verifyTriple(part->getTargetTriple().str(), place)))
    return failure();
  if (into)
    return failure(Linker::linkModules(*into, std::move(part)));
  into = std::move(part);
  return success();
}

LogicalResult Reader::addFile(StringRef path, std::unique_ptr<Module> &into) {
  auto fail = [&](Error error) -> LogicalResult {
    return mlir::emitError(locate(path), toString(std::move(error)));
  };
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
  if (!file)
    return fail(errorCodeToError(file.getError()));
  if (identify_magic((*file)->getBuffer()) != file_magic::archive)
    return add(**file, into);

  auto archive = llvm::object::Archive::create(**file);
  if (!archive)
    return fail(archive.takeError());
  Error error = Error::success();
  for (const auto &member : (*archive)->children(error)) {
    Expected<MemoryBufferRef> bytes = member.getMemoryBufferRef();
    if (!bytes)
      return fail(bytes.takeError());
    std::string name = (path + "(" + bytes->getBufferIdentifier() + ")").str();
    if (failed(add({bytes->getBuffer(), name}, into)))
      return failure();
  }
  return error ? fail(std::move(error)) : success();
}

std::unique_ptr<Module> hip::readInputs(ArrayRef<LinkCommand::Input> inputs,
                                        LLVMContext &context,
                                        mlir::Location loc) {
  Reader reader{context, loc};
  std::unique_ptr<Module> program, libraries;
  for (const auto &[path, isWhole] : inputs)
    if (failed(reader.addFile(path, isWhole ? program : libraries)))
      return nullptr;
  // With -fgpu-rdc, clang also links objects that have no device code.
  if (!program) {
    program = std::make_unique<Module>("", context);
    program->setTargetTriple(Triple(targetTriple));
    program->setDataLayout(getAMDGPUDataLayout());
  }
  if (libraries && Linker::linkModules(*program, std::move(libraries),
                                       Linker::LinkOnlyNeeded))
    return nullptr;
  // A mention there, as of the profiler's runtime, asks for no definition.
  removeFromUsedLists(*program, [](Constant *entry) {
    auto *value = dyn_cast<GlobalValue>(entry);
    return value && value->isDeclaration();
  });
  return program;
}
