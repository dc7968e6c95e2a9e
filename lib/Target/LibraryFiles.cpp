//===- LibraryFiles.cpp - Where the device libraries come from ------------===//

#include "LibraryFiles.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

using namespace llvm;
using namespace kabi;

// The libraries are part of the binary, so they go wherever it is copied to.
#define KABI_EMBED(symbol, file)                                               \
  asm(".pushsection .rodata." #symbol ", \"a\"\n"                              \
      ".balign 4\n" #symbol ":\n"                                              \
      ".incbin \"" KABI_DEVICE_LIBS_BITCODE "/" file "\"\n" #symbol "End:\n"   \
      ".popsection");                                                          \
  extern "C" [[gnu::visibility("hidden")]] const char(symbol)[], symbol##End[];
KABI_EMBED(kabiHip, "hip.bc")
KABI_EMBED(kabiOckl, "ockl.bc")
KABI_EMBED(kabiOcml, "ocml.bc")
KABI_EMBED(kabiOpencl, "opencl.bc")
#undef KABI_EMBED

static LibraryFile openBuiltIn(StringRef name) {
  using Range = std::pair<const char *, const char *>;
  Range bytes = StringSwitch<Range>(name)
                    .Case("hip.bc", {kabiHip, kabiHipEnd})
                    .Case("ockl.bc", {kabiOckl, kabiOcklEnd})
                    .Case("ocml.bc", {kabiOcml, kabiOcmlEnd})
                    .Case("opencl.bc", {kabiOpencl, kabiOpenclEnd});
  return MemoryBuffer::getMemBuffer(
      StringRef(bytes.first, bytes.second - bytes.first), name,
      /*RequiresNullTerminator=*/false);
}

std::string kabi::getDeviceLibsFolder(TargetAttr target) {
  if (!target.getDeviceLibs().empty())
    return target.getDeviceLibs().str();
  std::optional<std::string> rocm = sys::Process::GetEnv("ROCM_PATH");
  if (rocm && sys::fs::exists(*rocm + "/amdgcn/bitcode/ocml.bc"))
    return *rocm + "/amdgcn/bitcode";
  return "";
}

FailureOr<LibraryFile> kabi::openLibrary(const Twine &path,
                                         mlir::Location loc) {
  ErrorOr<LibraryFile> file = MemoryBuffer::getFile(path);
  if (!file)
    return mlir::emitError(loc) << "cannot read the device library " << path
                                << ": " << file.getError().message();
  return std::move(*file);
}

/// Returns why `library` is too old for `chip`, if it is.
static std::optional<std::string>
findWhyTooOld(const MemoryBuffer &library, StringRef folder, const Chip &chip) {
  // Earlier libraries cannot follow a kernel's denormal mode, and some of their
  // functions are wrong on any chip.
  constexpr unsigned oldestLLVM = 17;
  std::string producer =
      expectedToOptional(getBitcodeProducerString(library)).value_or("");
  StringRef version = producer;
  unsigned major = 0;
  if (version.consume_front("LLVM") && !version.consumeInteger(10, major) &&
      major < oldestLLVM)
    return "it was built by LLVM " + std::to_string(major) + ", not " +
           std::to_string(oldestLLVM) + " or later";

  // ROCm has a file for each chip that it knows; Triton and IREE leave them all
  // out. The libraries' code for gfx1201 is also right for gfx125x.
  auto knows = [&](StringRef processor) {
    return sys::fs::exists(folder + "/oclc_isa_version_" +
                           processor.drop_front(3) + ".bc");
  };
  if (knows("gfx900") && !knows(chip.processor) &&
      !(chip.processor.starts_with("gfx125") && knows("gfx1201")))
    return "its folder has no oclc_isa_version file for that chip";
  return std::nullopt;
}

FailureOr<LibraryFile> kabi::openDeviceLib(StringRef name, TargetAttr target,
                                           mlir::Location loc) {
  std::string folder = getDeviceLibsFolder(target);
  if (folder.empty())
    return openBuiltIn(name);
  std::string path = folder + "/" + name.str();
  if (!sys::fs::exists(path))
    return LibraryFile();
  FailureOr<LibraryFile> file = openLibrary(path, loc);
  if (failed(file))
    return failure();
  Chip chip = target.getChipInfo();
  if (std::optional<std::string> why = findWhyTooOld(**file, folder, chip))
    return mlir::emitError(loc)
           << "the device library " << path << " is too old for "
           << chip.processor << ": " << *why
           << "; without device-libs and ROCM_PATH, kabi uses its own";
  return file;
}
