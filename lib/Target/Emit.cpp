//===- Emit.cpp - From lowered modules to output --------------------------===//

#include "kabi/Target/Emit.h"

#include "LayoutSymbols.h"
#include "Metadata.h"
#include "Notes.h"
#include "Units.h"
#include "kabi/Support/Output.h"
#include "kabi/Target/Lld.h"
#include "mlir/IR/Threading.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <mutex>

using namespace mlir;
using namespace kabi;
namespace msgpack = llvm::msgpack;

static constexpr StringLiteral kernelsKey = "amdhsa.kernels";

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

static llvm::Expected<std::string> link(ArrayRef<std::string> objects) {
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
  for (auto [index, object] : llvm::enumerate(objects)) {
    arguments.push_back((folder + "/unit" + Twine(index) + ".o").str());
    if (llvm::Error error = writeScratchFile(arguments.back(), object))
      return error;
  }
  if (llvm::Error error = runLld(arguments, folder))
    return error;
  auto file = llvm::MemoryBuffer::getFile(output);
  if (!file)
    return llvm::createFileError(output, file.getError());
  return (*file)->getBuffer().str();
}

namespace {
class Emitter {
public:
  explicit Emitter(Modules modules)
      : modules(modules), loc(modules.front()->getLoc()),
        target(getTarget(modules.front())) {}

  LogicalResult prepare();
  FailureOr<std::string> emitCodeObject(const ProgressCallback &progress);
  FailureOr<std::string> emitAssembly();
  bool isLowered(StringRef name) const { return kernels.contains(name); }

  /// Calls `use` on one module with the optimised IR of all units.
  LogicalResult
  withLinkedModule(function_ref<void(llvm::Module &, Backend &)> use);

private:
  LogicalResult compileUnit(const Unit &unit, std::string &object,
                            std::string &metadata);
  void mergeMetadata(ArrayRef<std::string> parts);
  LogicalResult check(StringRef codeObject);

  Modules modules;
  Location loc;
  TargetAttr target;
  SmallVector<Unit> units;
  /// By exported name, in source order.
  llvm::MapVector<StringRef, LLVM::LLVMFuncOp> kernels;
  std::string metadataBlob;
  std::string planNote;
};
} // namespace

LogicalResult Emitter::prepare() {
  for (gpu::GPUModuleOp module : modules) {
    if (getTarget(module) != target)
      return emitError(module.getLoc(),
                       "modules that share a code object need one target");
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
    units.push_back({modules.front(), {}, {}});
  return success();
}

LogicalResult Emitter::compileUnit(const Unit &unit, std::string &object,
                                   std::string &metadata) {
  if (failed(withLLVMContext(unit.getLoc(), [&](llvm::LLVMContext &context) {
        context.setDiscardValueNames(true);
        Backend backend(target);
        std::unique_ptr<llvm::Module> module =
            translateUnit(unit, backend, context);
        if (module)
          object = backend.emitObject(*module);
        return success(module != nullptr);
      })))
    return failure();

  msgpack::Document document;
  document.readFromBlob(getMetadataNote(object), /*Multi=*/false);
  for (msgpack::DocNode &node :
       document.getRoot().getMap()[kernelsKey].getArray()) {
    // The backend adds kernels of its own, to run constructors.
    LLVM::LLVMFuncOp kernel =
        kernels.lookup(node.getMap()[".name"].getString());
    if (kernel && failed(rewriteMetadata(node.getMap(), kernel)))
      return failure();
  }
  document.writeToBlob(metadata);
  return success();
}

void Emitter::mergeMetadata(ArrayRef<std::string> parts) {
  msgpack::Document document;
  for (const std::string &part : parts)
    document.readFromBlob(part, /*Multi=*/false,
                          [](msgpack::DocNode *into, msgpack::DocNode,
                             msgpack::DocNode key) -> int {
                            // Kernels are appended; all else is the same in
                            // each unit.
                            return key.isString() &&
                                           key.getString() == kernelsKey
                                       ? into->getArray().size()
                                       : 0;
                          });
  auto &entries = document.getRoot().getMap()[kernelsKey].getArray();
  SmallVector<std::pair<size_t, msgpack::DocNode>, 0> ordered;
  for (msgpack::DocNode &node : entries)
    ordered.emplace_back(kernels.find(node.getMap()[".name"].getString()) -
                             kernels.begin(),
                         node);
  llvm::stable_sort(ordered, llvm::less_first());
  // Each unit that has constructors brings the kernel that runs them, and lld
  // keeps the first.
  llvm::StringSet<> names;
  msgpack::ArrayDocNode distinct = document.getArrayNode();
  for (auto &[position, node] : ordered)
    if (names.insert(node.getMap()[".name"].getString()).second)
      distinct.push_back(node);
  entries = distinct;
  document.writeToBlob(metadataBlob);
}

LogicalResult Emitter::check(StringRef codeObject) {
  llvm::Expected<object::CodeObject> object =
      object::readCodeObject(llvm::MemoryBufferRef(codeObject, "output"));
  if (!object)
    return emitError(loc, "the emitted object is unreadable: ")
           << toString(object.takeError());
  // The metadata is in source order.
  for (auto [index, entry] : llvm::enumerate(kernels)) {
    if (index >= object->kernels.size() ||
        object->kernels[index].name != entry.first)
      return emitError(entry.second.getLoc())
             << "the backend emitted no code for '" << entry.first << "'";
    if (failed(checkKernel(object->kernels[index], entry.second)))
      return failure();
  }
  return success();
}

FailureOr<std::string>
Emitter::emitCodeObject(const ProgressCallback &progress) {
  SmallVector<std::string> objects(units.size()), metadata(units.size());
  if (failed(forEachUnit(
          loc.getContext(), units.size(), "compiling", progress, [&](size_t i) {
            return compileUnit(units[i], objects[i], metadata[i]);
          })))
    return failure();

  mergeMetadata(metadata);
  plan::Plan launchPlan = getLaunchPlan(modules);
  if (std::optional<plan::Error> error = plan::verify(launchPlan))
    return emitError(loc, "the launch plan is invalid: ") << error->message;
  addLayoutSymbols(launchPlan, metadataBlob, objects);
  planNote =
      encodeNote(plan::noteOwner, plan::noteType, plan::encode(launchPlan));
  for (std::string &object : llvm::drop_begin(objects))
    replaceNotes(object, "");
  replaceNotes(
      objects.front(),
      encodeNote("AMDGPU", llvm::ELF::NT_AMDGPU_METADATA, metadataBlob) +
          planNote);

  llvm::Expected<std::string> linked = link(objects);
  if (!linked)
    return emitError(loc, "linking failed: ")
           << StringRef(toString(linked.takeError())).trim();
  if (failed(check(*linked)))
    return failure();
  return std::move(*linked);
}

LogicalResult
Emitter::withLinkedModule(function_ref<void(llvm::Module &, Backend &)> use) {
  return withLLVMContext(loc, [&](llvm::LLVMContext &context) {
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
    use(*whole, backend);
    return success();
  });
}

FailureOr<std::string> Emitter::emitAssembly() {
  // Making the object runs the checks, and yields the notes.
  std::string text;
  if (failed(emitCodeObject({})) ||
      failed(withLinkedModule([&](llvm::Module &module, Backend &backend) {
        text = backend.emitAssembly(module);
      })))
    return failure();

  // Debug information may follow the backend's metadata.
  size_t begin = text.rfind("\t.amdgpu_metadata\n");
  std::string after = StringRef(text)
                          .substr(begin)
                          .split("\t.end_amdgpu_metadata\n")
                          .second.str();
  text.resize(begin);
  llvm::raw_string_ostream os(text);
  printLayoutSymbols(getLaunchPlan(modules), os);
  msgpack::Document document;
  document.readFromBlob(metadataBlob, /*Multi=*/false);
  os << "\t.amdgpu_metadata\n";
  document.toYAML(os);
  os << "\t.end_amdgpu_metadata\n"
     << after << "\n\t.section\t.note,\"a\",@note ; The launch plan.\n";
  for (StringRef rest = planNote; !rest.empty(); rest = rest.substr(16)) {
    os << "\t.byte\t";
    llvm::interleaveComma(rest.take_front(16).bytes(), os,
                          [&](unsigned byte) { os << byte; });
    os << '\n';
  }
  return text;
}

FailureOr<std::string> kabi::emitCodeObject(Modules modules,
                                            const ProgressCallback &progress) {
  Emitter emitter(modules);
  return failed(emitter.prepare()) ? FailureOr<std::string>()
                                   : emitter.emitCodeObject(progress);
}

FailureOr<std::string> kabi::emitAssembly(Modules modules) {
  Emitter emitter(modules);
  return failed(emitter.prepare()) ? FailureOr<std::string>()
                                   : emitter.emitAssembly();
}

FailureOr<std::string> kabi::emitLLVMIR(Modules modules, bool asBitcode) {
  Emitter emitter(modules);
  std::string output;
  if (failed(emitter.prepare()) ||
      failed(emitter.withLinkedModule([&](llvm::Module &module, Backend &) {
        for (llvm::Function &function : module)
          if (emitter.isLowered(function.getName()))
            function.setName(function.getName() + loweredSuffix);
        if (asBitcode)
          output = writeBitcode(module);
        else
          llvm::raw_string_ostream(output) << module;
      })))
    return failure();
  return output;
}
