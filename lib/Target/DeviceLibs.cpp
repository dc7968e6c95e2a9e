//===- DeviceLibs.cpp - Linking ROCm's device libraries -------------------===//

#include "kabi/Target/DeviceLibs.h"

#include "LibraryFiles.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Target/Backend.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Constants.h"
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

LogicalResult
kabi::checkDefined(const Module &module, TargetAttr target,
                   function_ref<mlir::Location(const Value &)> locate) {
  for (const Function &function : module) {
    if (!function.isDeclaration() || function.getIntrinsicID() ||
        function.use_empty() || function.hasExternalWeakLinkage())
      continue;
    if (function.isIntrinsic())
      return mlir::emitError(locate(function))
             << "unknown intrinsic '" << function.getName() << "'";
    return emitUndefinedFunction(locate(function), function.getName(), target);
  }
  // Undefined LDS is the dynamically sized kind.
  for (const GlobalVariable &variable : module.globals())
    if (variable.isDeclaration() && !variable.use_empty() &&
        !variable.hasExternalWeakLinkage() &&
        variable.getAddressSpace() != LocalSpace)
      return mlir::emitError(locate(variable))
             << "undefined variable '" << variable.getName() << "'";
  return success();
}

/// Each unit links the library for itself, yet all must see one heap, one
/// counter and one table. So its variables get names by which lld merges them.
static void shareVariables(Module &library, StringRef libraryId) {
  for (auto [index, variable] : enumerate(library.globals())) {
    if (variable.isDeclaration() || variable.hasAppendingLinkage() ||
        variable.getAddressSpace() == LocalSpace)
      continue;
    if (variable.hasLocalLinkage())
      variable.setName(libraryId + "." + Twine(index));
    bool isExported = !variable.isDiscardableIfUnused();
    variable.setLinkage(isExported ? GlobalValue::WeakODRLinkage
                                   : GlobalValue::LinkOnceODRLinkage);
    if (!isExported)
      variable.setVisibility(GlobalValue::HiddenVisibility);
    variable.setComdat(library.getOrInsertComdat(variable.getName()));
  }
}

static LogicalResult linkFile(Module &module, FailureOr<LibraryFile> file,
                              mlir::Location loc) {
  if (failed(file) || !*file)
    return file;
  StringRef bytes = (*file)->getBuffer();
  auto fileLoc = mlir::FileLineColLoc::get(
      loc.getContext(), (*file)->getBufferIdentifier(), 0, 0);
  std::unique_ptr<Module> library =
      readBitcode(bytes, module.getContext(), fileLoc, /*lazy=*/true);
  if (!library)
    return failure();
  const Triple &triple = library->getTargetTriple();
  if (!triple.empty() && !triple.isAMDGCN())
    return mlir::emitError(fileLoc) << "the library is for " << triple.str();
  library->setTargetTriple(module.getTargetTriple());
  setCodeObjectVersion(*library, *getCodeObjectVersion(module));
  // The library is written in OpenCL, which the kernels need not be.
  for (StringRef name : {"opencl.ocl.version", "llvm.ident"})
    if (NamedMDNode *node = library->getNamedMetadata(name))
      library->eraseNamedMetadata(node);

  shareVariables(*library, "library" + utohexstr(xxh3_64bits(bytes)));
  return failure(
      Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded));
}

/// The libraries ask how they are compiled through constants. ROCm has a file
/// for each value, which would take longer to link.
static void defineControlConstants(Module &module, TargetAttr target) {
  Chip chip = target.getChipInfo();
  unsigned waveSize = target.getWaveSize().value_or(chip.defaultWaveSize);
  const std::pair<StringRef, unsigned> constants[] = {
      {"__oclc_ABI_version", 100 * *getCodeObjectVersion(module)},
      {"__oclc_ISA_version", chip.isaVersion},
      {"__oclc_correctly_rounded_sqrt32", 1},
      {"__oclc_daz_opt", 0},
      {"__oclc_finite_only_opt", 0},
      {"__oclc_unsafe_math_opt", 0},
      {"__oclc_wavefrontsize64", waveSize == 64},
      {"__oclc_wavefrontsize_log2", Log2_32(waveSize)}};
  for (auto [name, value] : constants) {
    GlobalVariable *global = module.getNamedGlobal(name);
    if (!global || !global->isDeclaration() ||
        !global->getValueType()->isIntegerTy())
      continue;
    global->setInitializer(ConstantInt::get(global->getValueType(), value));
    global->setConstant(true);
    global->setLinkage(GlobalValue::InternalLinkage);
  }
}

LogicalResult kabi::linkDeviceLibs(Module &module, TargetAttr target,
                                   mlir::Location loc, bool evenIfUnused) {
  StringSet<> sought;
  // What one library brings in may need another.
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
      break;

    for (mlir::StringAttr path : target.getLink())
      if (failed(linkFile(module, openLibrary(path.getValue(), loc), loc)))
        return failure();
    for (StringRef name : libraries)
      if (failed(linkFile(module, openDeviceLib(name, target, loc), loc)))
        return failure();
  }
  defineControlConstants(module, target);
  return success();
}
