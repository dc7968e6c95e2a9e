//===- DeviceLibs.cpp - Linking ROCm's device libraries -------------------===//

#include "kabi/Target/DeviceLibs.h"

#include "LibraryFiles.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/LLVMIR/ModuleSplit.h"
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
  unsigned version = *getCodeObjectVersion(module);
  unsigned libraryVersion = getCodeObjectVersion(*library).value_or(version);
  setCodeObjectVersion(*library, version);
  // The library is written in OpenCL, which the kernels need not be.
  for (StringRef name : {"opencl.ocl.version", "llvm.ident"})
    if (NamedMDNode *node = library->getNamedMetadata(name))
      library->eraseNamedMetadata(node);

  std::string id = "library" + utohexstr(xxh3_64bits(bytes));
  keyConstructors(*library, id);
  shareVariables(*library, id);
  unsigned numBlockReads = countBlockReads(module);
  if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded))
    return failure();
  if ((libraryVersion < 5) != (version < 5) &&
      countBlockReads(module) > numBlockReads)
    return mlir::emitError(loc)
           << "the library " << fileLoc.getFilename().getValue()
           << " addresses the implicit block of code object v" << libraryVersion
           << ", which v" << version << " lays out otherwise";
  return success();
}

/// The libraries ask how they are compiled through constants. ROCm has a file
/// for each value, which would take longer to link.
static void defineControlConstants(Module &module, TargetAttr target) {
  auto define = [&](StringRef name, unsigned value, bool overrides) {
    GlobalVariable *global = module.getNamedGlobal(name);
    if (!global || !global->getValueType()->isIntegerTy() ||
        !(overrides || global->isDeclaration()))
      return;
    global->setInitializer(ConstantInt::get(global->getValueType(), value));
    global->setConstant(true);
    global->setLinkage(GlobalValue::InternalLinkage);
    global->setComdat(nullptr);
  };
  // The input may have made these choices itself.
  auto has = [&](MathFlags flag) {
    return bitEnumContainsAny(target.getMath(), flag);
  };
  define("__oclc_ABI_version", 100 * *getCodeObjectVersion(module), false);
  define("__oclc_correctly_rounded_sqrt32", !has(MathFlags::UnsafeSqrt), false);
  define("__oclc_daz_opt", has(MathFlags::Daz), false);
  define("__oclc_finite_only_opt", has(MathFlags::FiniteOnly), false);
  define("__oclc_unsafe_math_opt", has(MathFlags::UnsafeMath), false);
  // These describe the machine, also to IR that was made for another.
  unsigned waveSize = target.getEffectiveWaveSize();
  define("__oclc_ISA_version", target.getChipInfo().isaVersion, true);
  define("__oclc_wavefrontsize64", waveSize == 64, true);
  define("__oclc_wavefrontsize_log2", Log2_32(waveSize), true);
}

/// The library takes any chip that it does not list to have instructions for
/// dot products. On one that lacks them, it must run its code for gfx900.
static void avoidMissingDotProducts(Module &module, const Chip &chip) {
  GlobalVariable *isa = module.getNamedGlobal("__oclc_ISA_version");
  if (!isa)
    return;
  for (User *user : isa->users()) {
    auto *load = dyn_cast<LoadInst>(user);
    if (!load || !load->getType()->isIntegerTy(32))
      continue;
    StringRef name = load->getFunction()->getName();
    if (name.consume_front("__ockl_") && name.substr(1).starts_with("dot") &&
        !chip.hasFeature(name == "fdot2" ? "dot10-insts" : "dot7-insts"))
      load->replaceAllUsesWith(ConstantInt::get(load->getType(), 9000));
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
  avoidMissingDotProducts(module, target.getChipInfo());
  return success();
}
