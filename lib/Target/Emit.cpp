//===- Emit.cpp - From lowered modules to output --------------------------===//

#include "kabi/Target/Emit.h"

#include "Units.h"
#include "kabi/Support/Output.h"
#include "kabi/Target/Lld.h"
#include "mlir/IR/Threading.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/IR/Constants.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/ScopedPrinter.h"

#include <mutex>

using namespace mlir;
using namespace kabi;

LogicalResult kabi::forEachUnit(MLIRContext *context, size_t count,
                                StringRef stage,
                                const ProgressCallback &progress,
                                function_ref<LogicalResult(size_t)> work) {
  std::mutex mutex;
  size_t done = 0;
  return failableParallelForEachN(context, 0, count, [&](size_t i) {
    LogicalResult result = work(i);
    std::lock_guard<std::mutex> lock(mutex);
    if (progress)
      progress(stage, ++done, count);
    return result;
  });
}

llvm::Expected<std::string> kabi::linkObjects(ArrayRef<std::string> objects) {
  return linkObjectsWith(objects, {});
}

llvm::Expected<std::string> kabi::linkObjectsWith(ArrayRef<std::string> objects,
                                                  ArrayRef<std::string> flags) {
  SmallString<128> folder;
  if (std::error_code code =
          llvm::sys::fs::createUniqueDirectory("kabi", folder))
    return llvm::createStringError(
        code, "cannot make a temporary folder (see TMPDIR): " + code.message());
  llvm::scope_exit cleanUp(
      [&] { (void)llvm::sys::fs::remove_directories(folder); });

  std::string output = (folder + "/out").str();
  SmallVector<std::string> arguments = {"-shared", "--no-undefined",
                                        "--threads=1", "-o", output};
  llvm::append_range(arguments, flags);
  for (auto [index, object] : llvm::enumerate(objects)) {
    arguments.push_back((folder + "/unit" + Twine(index) + ".o").str());
    if (llvm::Error error = writeScratchFile(arguments.back(), object))
      return error;
  }
  if (llvm::Error error = runLld(arguments, folder))
    return llvm::createStringError(
        "linking failed: " + StringRef(toString(std::move(error))).trim());
  auto file = llvm::MemoryBuffer::getFile(output);
  if (!file)
    return llvm::createFileError(output, file.getError());
  return (*file)->getBuffer().str();
}

namespace {
struct Emitter {
  explicit Emitter(Modules modules)
      : modules(modules), loc(modules.front()->getLoc()),
        target(getTarget(modules.front())) {}

  LogicalResult prepare();
  FailureOr<std::string> emitCodeObject(const plan::Plan &plan,
                                        object::Linker link,
                                        const ProgressCallback &progress);

  /// Returns what `print` makes of one module with the IR of all units.
  FailureOr<std::string>
  emitLinked(function_ref<std::string(llvm::Module &, Backend &)> print);

  Modules modules;
  Location loc;
  TargetAttr target;
  SmallVector<Unit> units;
  /// By exported name, in source order.
  llvm::MapVector<StringRef, LLVM::LLVMFuncOp> kernels;
};
} // namespace

LogicalResult Emitter::prepare() {
  for (gpu::GPUModuleOp module : modules) {
    TargetAttr own = getTarget(module);
    if (own.getChip() != target.getChip() ||
        own.getCodeObjectVersion() != target.getCodeObjectVersion())
      return emitError(module.getLoc(), "modules that share a code object need "
                                        "one chip and code object version");
    for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
      if (!getKernelAbi(function))
        continue;
      auto [entry, isNew] = kernels.try_emplace(function.getName(), function);
      if (isNew)
        continue;
      InFlightDiagnostic error =
          emitError(function.getLoc())
          << "a code object cannot hold two kernels named '"
          << function.getName() << "'";
      error.attachNote(entry->second.getLoc()) << "the other is here";
      return error;
    }
    if (failed(collectUnits(module, units)))
      return failure();
  }
  // Even an object with no code has its notes.
  if (units.empty())
    units.push_back({modules.front(), {}, {}, {}});
  return success();
}

FailureOr<std::string>
Emitter::emitCodeObject(const plan::Plan &plan, object::Linker link,
                        const ProgressCallback &progress) {
  SmallVector<std::string> objects(units.size());
  auto compile = [&](size_t i) {
    return withLLVMContext(units[i].getLoc(), [&](llvm::LLVMContext &context) {
      context.setDiscardValueNames(true);
      Backend backend(getTarget(units[i].module));
      std::unique_ptr<llvm::Module> module =
          translateUnit(units[i], backend, context);
      if (module)
        objects[i] = backend.emitObject(*module);
      return success(module != nullptr);
    });
  };
  if (failed(forEachUnit(loc.getContext(), units.size(), "compiling", progress,
                         compile)))
    return failure();

  llvm::Expected<std::string> finished = object::finish(objects, plan, link);
  if (finished)
    return std::move(*finished);
  handleAllErrors(
      finished.takeError(),
      [&](const object::KernelError &error) {
        emitError(kernels[error.symbol].getLoc(), error.message());
      },
      [&](const llvm::ErrorInfoBase &error) {
        emitError(loc, error.message());
      });
  return failure();
}

FailureOr<std::string> Emitter::emitLinked(
    function_ref<std::string(llvm::Module &, Backend &)> print) {
  for (gpu::GPUModuleOp module : modules)
    if (getTarget(module) != target)
      return emitError(module.getLoc(),
                       "modules that are printed as one need one target");
  std::string output;
  LogicalResult result = withLLVMContext(loc, [&](llvm::LLVMContext &context) {
    Backend backend(target);
    std::unique_ptr<llvm::Module> whole;
    for (const Unit &unit : units) {
      std::unique_ptr<llvm::Module> part =
          translateUnit(unit, backend, context);
      if (!part)
        return failure();
      // Each kernel has its own LDS, whatever the variables are called.
      for (llvm::GlobalVariable &global : part->globals())
        if (global.getAddressSpace() == LocalSpace && !global.isDeclaration())
          global.setLinkage(llvm::GlobalValue::InternalLinkage);
      if (!whole)
        whole = std::move(part);
      else if (llvm::Linker::linkModules(*whole, std::move(part)))
        return failure();
    }
    for (auto [name, kernel] : kernels) {
      llvm::Function *function = whole->getFunction(name);
      whole->getFunctionList().splice(whole->end(), whole->getFunctionList(),
                                      function->getIterator());
    }
    output = print(*whole, backend);
    return success();
  });
  if (failed(result))
    return failure();
  return output;
}

FailureOr<std::string> kabi::emitCodeObject(Modules modules,
                                            const ProgressCallback &progress) {
  return emitCodeObject(modules, getLaunchPlan(modules), linkObjects, progress);
}

FailureOr<std::string> kabi::emitCodeObject(Modules modules,
                                            const plan::Plan &plan,
                                            object::Linker link,
                                            const ProgressCallback &progress) {
  Emitter emitter(modules);
  return failed(emitter.prepare())
             ? FailureOr<std::string>()
             : emitter.emitCodeObject(plan, link, progress);
}

FailureOr<std::string> kabi::emitAssembly(Modules modules) {
  // Making the object runs the checks, and yields the notes.
  Emitter emitter(modules);
  FailureOr<std::string> bytes;
  if (failed(emitter.prepare()) ||
      failed(bytes = emitter.emitCodeObject(getLaunchPlan(modules), linkObjects,
                                            {})))
    return failure();
  return emitter.emitLinked([&](llvm::Module &module, Backend &backend) {
    return object::finishAssembly(
        backend.emitAssembly(module),
        cantFail(object::readCodeObject({*bytes, "output"})));
  });
}

/// Makes any backend write `plan` into its object, as a note. Nothing keeps the
/// variable alive, so an optimiser drops it and the object cannot be finished:
/// it would fold moved hidden fields, and undo what steers clear of faults.
static void embedPlan(llvm::Module &module, const plan::Plan &plan) {
  llvm::Constant *bytes = llvm::ConstantDataArray::getString(
      module.getContext(),
      object::encodeNote(plan::noteOwner, plan::fullNoteType,
                         encode(plan, plan::Form::Full)),
      /*AddNull=*/false);
  auto *note = new llvm::GlobalVariable(
      module, bytes->getType(), /*isConstant=*/true,
      llvm::GlobalValue::PrivateLinkage, bytes, "kabi.plan", nullptr,
      llvm::GlobalValue::NotThreadLocal, ConstantSpace);
  note->setSection(".note.kabi");
  note->setAlignment(llvm::Align(4));
}

FailureOr<std::string> kabi::emitLLVMIR(Modules modules, bool asBitcode) {
  Emitter emitter(modules);
  if (failed(emitter.prepare()))
    return failure();
  return emitter.emitLinked([&](llvm::Module &module, Backend &) {
    for (llvm::Function &function : module)
      if (emitter.kernels.contains(function.getName()))
        function.setName(function.getName() + loweredSuffix);
    embedPlan(module, getLaunchPlan(modules));
    return asBitcode ? writeBitcode(module) : llvm::to_string(module);
  });
}
