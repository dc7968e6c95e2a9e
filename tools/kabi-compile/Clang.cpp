//===- Clang.cpp - HIP and OpenCL sources, through clang ------------------===//

#include "Clang.h"

#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Support/Chip.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace kabi;

/// Returns clang's name for the language of a source file, or nothing.
static StringRef getLanguage(StringRef path) {
  return StringSwitch<StringRef>(sys::path::extension(path).lower())
      .Case(".cl", "cl")
      .Case(".clcpp", "clcpp")
      .Cases({".hip", ".cu", ".cpp", ".cc", ".cxx"}, "hip")
      .Default("");
}

static bool isOpenCL(StringRef path) { return getLanguage(path) != "hip"; }

bool Clang::takes(StringRef path) { return !getLanguage(path).empty(); }

static Expected<std::string> findClang(StringRef given, StringRef path) {
  SmallVector<StringRef> names = {"clang-22", "clang"};
  if (!given.empty())
    names = {given};
  for (StringRef name : names)
    if (ErrorOr<std::string> found = sys::findProgramByName(name);
        found && sys::fs::can_execute(*found))
      return *found;
  return createStringError(
      "'" + path + "' needs clang, but " +
      (given.empty() ? "neither clang-22 nor clang is on the PATH; install "
                       "one, or name it with --clang"
                     : "there is no program '" + given.str() + "'"));
}

static std::vector<std::string> getArguments(StringRef path,
                                             const TargetOptions &target) {
  // kabi runs the optimiser, and links the libraries.
  std::vector<std::string> arguments = {
      ("-x" + getLanguage(path)).str(),
      "-c",
      "-emit-llvm",
      "-nogpulib",
      "-fno-discard-value-names",
      "-O" + std::to_string(target.optLevel.getValueOr(3)),
      "-Xclang",
      "-disable-llvm-passes"};
  if (isOpenCL(path))
    arguments.insert(arguments.end(), {"--target=" + targetTriple.str(),
                                       "-mcpu=" + target.chip});
  else
    arguments.insert(arguments.end(),
                     {"--offload-device-only", "--no-gpu-bundle-output",
                      "--offload-arch=" + target.chip});
  if (target.waveSize == 64)
    arguments.emplace_back("-mwavefrontsize64");
  if (target.codeObjectVersion)
    arguments.push_back("-mcode-object-version=" +
                        std::to_string(target.codeObjectVersion));
  return arguments;
}

Expected<std::unique_ptr<MemoryBuffer>>
Clang::compile(StringRef path, size_t position,
               const TargetOptions &target) const {
  Expected<Chip> chip = Chip::parse(target.chip);
  if (!chip)
    return chip.takeError();
  Expected<std::string> found = findClang(program, path);
  if (!found)
    return found.takeError();
  SmallString<128> output;
  if (std::error_code code = sys::fs::createTemporaryFile("kabi", "bc", output))
    return createStringError("cannot make a temporary file (see TMPDIR): " +
                             code.message());
  FileRemover remover(output);

  std::vector<std::string> own = getArguments(path, target);
  // Clang's own identifier would depend on the name of the temporary file.
  if (!isOpenCL(path))
    own.push_back("-cuid=" + std::to_string(position));
  // The headers of HIP 6 and earlier need these, which clang 22 has dropped.
  unsigned waveSize = target.waveSize ? target.waveSize : chip->defaultWaveSize;
  for (StringRef suffix : {"", "__"})
    own.push_back(
        ("-D__AMDGCN_WAVEFRONT_SIZE" + suffix + "=" + Twine(waveSize)).str());
  SmallVector<StringRef> argv = {*found};
  append_range(argv, own);
  append_range(argv, arguments);
  argv.append({"-o", output, path});
  std::string why;
  if (sys::ExecuteAndWait(*found, argv, std::nullopt, {}, 0, 0, &why))
    return createStringError(*found + " could not compile '" + path + "' for " +
                             target.chip + (why.empty() ? "" : ": " + why));
  auto bitcode = MemoryBuffer::getFile(output);
  if (!bitcode)
    return createFileError(output, bitcode.getError());
  return MemoryBuffer::getMemBufferCopy((*bitcode)->getBuffer(), path);
}
