//===- DeviceLibs.cpp - Linking ROCm's device libraries -------------------===//

#include "kabi/Target/DeviceLibs.h"

#include "LibraryControls.h"
#include "LibraryFiles.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/LLVMIR/ModuleSplit.h"
#include "kabi/Support/DiagnosticPrinter.h"
#include "kabi/Target/Import.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace kabi;

/// Opening a library takes milliseconds, so a name is sought only where it can
/// be.
static SmallVector<StringRef, 3> getLibrariesFor(StringRef function) {
  if (function.starts_with("__ocml_"))
    return {"ocml.bc"};
  if (function.starts_with("__ockl_"))
    return {"ockl.bc"};
  return {"opencl.bc", "hip.bc", "ockl.bc"};
}

mlir::InFlightDiagnostic kabi::emitUndefinedFunction(mlir::Location loc,
                                                     StringRef name,
                                                     TargetAttr target) {
  mlir::InFlightDiagnostic error = mlir::emitError(loc)
                                   << "undefined function '" << name << "': ";
  std::string folder = getDeviceLibsFolder(target);
  if (folder.empty() || sys::fs::exists(folder + "/ocml.bc"))
    error << "it is not in the input, nor in the device libraries"
          << (folder.empty() ? "" : " in ") << folder;
  else
    error << "it is not in the input, and there is no device library (ocml.bc) "
             "in "
          << folder;
  return error;
}

LogicalResult kabi::checkDefined(const Module &module, TargetAttr target,
                                 Locator locate) {
  for (const Function &function : module) {
    if (!function.isDeclaration() || function.getIntrinsicID() ||
        function.use_empty() || function.hasExternalWeakLinkage())
      continue;
    if (function.isIntrinsic()) {
      mlir::InFlightDiagnostic error = mlir::emitError(locate(function))
                                       << "unknown intrinsic '"
                                       << function.getName() << "'";
      return suspectNewerIR(*error.getUnderlyingDiagnostic());
    }
    return emitUndefinedFunction(locate(function), function.getName(), target);
  }
  // Undefined LDS is the dynamically sized kind.
  for (const GlobalVariable &variable : module.globals())
    if (variable.isDeclaration() && !variable.use_empty() &&
        !variable.hasExternalWeakLinkage() &&
        !variable.hasAttribute(sharedName) &&
        variable.getAddressSpace() != LocalSpace)
      return mlir::emitError(locate(variable))
             << "undefined variable '" << variable.getName() << "'";
  return success();
}

static constexpr StringLiteral libraryPrefix = "library.";

/// A library is linked for each unit, and again for what another needs of it,
/// yet all must see one heap, one counter and one table. So its variables get
/// names by which LLVM's linker and lld merge them.
static void mergeAtLink(Module &library, StringRef libraryId) {
  for (auto [index, variable] : enumerate(library.globals())) {
    if (variable.isDeclaration() || variable.hasAppendingLinkage())
      continue;
    if (variable.hasLocalLinkage())
      variable.setName(libraryId + "." + Twine(index));
    // No LDS is left by the time that lld runs.
    if (variable.getAddressSpace() == LocalSpace) {
      if (variable.hasLocalLinkage())
        variable.setLinkage(GlobalValue::LinkOnceODRLinkage);
      continue;
    }
    bool isExported = !variable.isDiscardableIfUnused();
    variable.setLinkage(isExported ? GlobalValue::WeakODRLinkage
                                   : GlobalValue::LinkOnceODRLinkage);
    if (!isExported)
      variable.setVisibility(GlobalValue::HiddenVisibility);
    variable.setComdat(library.getOrInsertComdat(variable.getName()));
  }
}

/// A library may be linked many times, yet its constructors and destructors
/// must run once. LLVM's linker and lld both keep one list for each key.
static void keyConstructors(Module &library, StringRef libraryId) {
  for (StringRef name : {"llvm.global_ctors", "llvm.global_dtors"}) {
    GlobalVariable *list = library.getNamedGlobal(name);
    if (!list || !list->hasInitializer() ||
        !isa<ConstantArray>(list->getInitializer()))
      continue;
    Type *byte = Type::getInt8Ty(library.getContext());
    auto *key = new GlobalVariable(
        library, byte, /*isConstant=*/true, GlobalValue::LinkOnceODRLinkage,
        Constant::getNullValue(byte), libraryId + "." + name, nullptr,
        GlobalValue::NotThreadLocal, GlobalSpace);
    auto *array = cast<ConstantArray>(list->getInitializer());
    auto entries =
        map_to_vector(array->operands(), [&](Value *operand) -> Constant * {
          auto *entry = dyn_cast<ConstantStruct>(operand);
          if (!entry || !entry->getOperand(2)->isNullValue())
            return cast<Constant>(operand);
          return ConstantStruct::get(entry->getType(), entry->getOperand(0),
                                     entry->getOperand(1),
                                     ConstantExpr::getPointerCast(
                                         key, entry->getOperand(2)->getType()));
        });
    list->setInitializer(ConstantArray::get(array->getType(), entries));
  }
}

static unsigned countBlockReads(Module &module) {
  Function *intrinsic = Intrinsic::getDeclarationIfExists(
      &module, Intrinsic::amdgcn_implicitarg_ptr);
  return intrinsic ? intrinsic->getNumUses() : 0;
}

static std::unique_ptr<Module> readLibrary(const MemoryBuffer &file,
                                           LLVMContext &context,
                                           mlir::Location user,
                                           bool lazy = true) {
  auto loc = getFileLoc(file.getBufferIdentifier(), *user.getContext());
  if (!isBitcode(file.getBuffer())) {
    mlir::emitError(loc, "a library must be LLVM bitcode");
    return nullptr;
  }
  std::unique_ptr<Module> library =
      readBitcode(file.getBuffer(), context, loc, lazy);
  if (!library || library->getTargetTriple().empty() ||
      library->getTargetTriple().isAMDGCN())
    return library;
  mlir::emitError(loc) << "the library is for "
                       << library->getTargetTriple().str();
  return nullptr;
}

FailureOr<StringSet<>> kabi::getLibraryNames(TargetAttr target,
                                             mlir::Location loc) {
  StringSet<> names;
  for (mlir::StringAttr path : target.getLink()) {
    FailureOr<LibraryFile> file = openLibrary(path.getValue(), loc);
    if (failed(file) || failed(withLLVMContext(loc, [&](LLVMContext &context) {
          std::unique_ptr<Module> library = readLibrary(**file, context, loc);
          if (!library)
            return failure();
          for (const GlobalValue &value : library->global_values())
            if (!value.hasLocalLinkage() && !value.hasAppendingLinkage() &&
                !(isa<Function>(value) && value.hasLinkOnceODRLinkage()))
              names.insert(value.getName());
          return success();
        })))
      return failure();
  }
  return names;
}

/// OpenMP's runtime folds away only if it was optimised as a whole, which clang
/// sees to when it is given one.
static LogicalResult optimizeRuntime(LibraryFile &file, TargetAttr target,
                                     mlir::Location loc) {
  return withLLVMContext(loc, [&](LLVMContext &context) {
    std::unique_ptr<Module> runtime =
        readLibrary(*file, context, loc, /*lazy=*/false);
    if (!runtime || failed(verifyLLVM(*runtime, loc)))
      return failure();
    Backend(target).runPasses(*runtime, "lto-pre-link<O3>");
    file = MemoryBuffer::getMemBufferCopy(writeBitcode(*runtime),
                                          file->getBufferIdentifier());
    return success();
  });
}

static LogicalResult linkFile(Module &module, const MemoryBuffer &file,
                              mlir::Location loc) {
  std::unique_ptr<Module> library = readLibrary(file, module.getContext(), loc);
  if (!library)
    return failure();
  library->setTargetTriple(module.getTargetTriple());
  unsigned version = *getCodeObjectVersion(module);
  unsigned libraryVersion = getCodeObjectVersion(*library).value_or(version);
  setCodeObjectVersion(*library, version);
  // The library is written in OpenCL, which the kernels need not be.
  for (StringRef name : {"opencl.ocl.version", "llvm.ident"})
    if (NamedMDNode *node = library->getNamedMetadata(name))
      library->eraseNamedMetadata(node);

  std::string id =
      (libraryPrefix + utohexstr(xxh3_64bits(file.getBuffer()))).str();
  keyConstructors(*library, id);
  mergeAtLink(*library, id);
  unsigned numBlockReads = countBlockReads(module);
  if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded))
    return failure();
  if ((libraryVersion < 5) != (version < 5) &&
      countBlockReads(module) > numBlockReads)
    return mlir::emitError(loc)
           << "the library " << file.getBufferIdentifier()
           << " addresses the implicit block of code object v" << libraryVersion
           << ", which v" << version << " lays out otherwise";
  return success();
}

/// Calls `link` with the device libraries that may define what `module` lacks,
/// for as long as that brings new needs in.
static LogicalResult
linkUntilSettled(Module &module, bool evenIfUnused,
                 function_ref<LogicalResult(ArrayRef<StringRef>)> link) {
  StringSet<> sought;
  while (true) {
    SmallSetVector<StringRef, 4> libraries;
    for (Function &function : module)
      if (function.isDeclaration() && !function.isIntrinsic() &&
          (evenIfUnused || !function.use_empty()) &&
          sought.insert(function.getName()).second)
        libraries.insert_range(getLibrariesFor(function.getName()));
    bool needsVariable = false;
    for (GlobalVariable &variable : module.globals())
      needsVariable |=
          variable.isDeclaration() && sought.insert(variable.getName()).second;
    if (libraries.empty() && !needsVariable)
      return success();
    if (failed(link(libraries.getArrayRef())))
      return failure();
  }
}

LogicalResult kabi::linkDeviceLibs(Module &module, TargetAttr target,
                                   mlir::Location loc, bool evenIfUnused) {
  SmallVector<LibraryFile> ownFiles;
  for (mlir::StringAttr path : target.getLink()) {
    FailureOr<LibraryFile> file = openLibrary(path.getValue(), loc);
    if (failed(file) || (isOpenMP(module) && target.getOptLevel() &&
                         failed(optimizeRuntime(*file, target, loc))))
      return failure();
    ownFiles.push_back(std::move(*file));
  }
  auto linkOwn = [&](ArrayRef<StringRef>) {
    return success(all_of(ownFiles, [&](const LibraryFile &file) {
      return succeeded(linkFile(module, *file, loc));
    }));
  };
  auto linkAll = [&](ArrayRef<StringRef> names) {
    return success(
        succeeded(linkOwn({})) && all_of(names, [&](StringRef name) {
          FailureOr<LibraryFile> file = openDeviceLib(name, target, loc);
          return succeeded(file) &&
                 (!*file || succeeded(linkFile(module, **file, loc)));
        }));
  };

  // The calls in the user's libraries have a say in the math too. Those of
  // MLIR, for which declarations stand here, have none.
  if (failed(linkUntilSettled(module, evenIfUnused, linkOwn)))
    return failure();
  MathFlags allowedMath =
      evenIfUnused ? MathFlags::None : getAllowedMath(module);
  if (failed(linkUntilSettled(module, evenIfUnused, linkAll)))
    return failure();
  for (GlobalVariable &variable : module.globals())
    if (variable.getAddressSpace() == LocalSpace &&
        variable.getName().starts_with(libraryPrefix))
      variable.setLinkage(GlobalValue::InternalLinkage);
  defineLibraryControls(module, target, allowedMath);
  return success();
}
