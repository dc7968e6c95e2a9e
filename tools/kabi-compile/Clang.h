//===- Clang.h - HIP and OpenCL sources, through clang ----------*- C++ -*-===//

#ifndef KABI_TOOLS_KABI_COMPILE_CLANG_H
#define KABI_TOOLS_KABI_COMPILE_CLANG_H

#include "kabi/Compiler/Pipeline.h"
#include "llvm/Support/MemoryBuffer.h"

namespace kabi {

struct Clang {
  /// Whether the extension of `path` is that of HIP or OpenCL.
  static bool takes(llvm::StringRef path);

  /// Returns the device code of a source file as bitcode, not yet optimised and
  /// without the device libraries. `position` tells it from the other inputs.
  /// Clang prints its own diagnostics.
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
  compile(llvm::StringRef path, size_t position,
          const TargetOptions &target) const;

  /// A name or a path. If it is empty, clang is sought on the PATH.
  std::string program;
  std::vector<std::string> arguments;
};

} // namespace kabi

#endif // KABI_TOOLS_KABI_COMPILE_CLANG_H
