//===- Link.h - Standing in for lld in a HIP build --------------*- C++ -*-===//
//
// With one of kabi's configuration files, clang compiles device code to
// bitcode, and calls kabi where it would call lld to make a code object of it.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_HIP_LINK_H
#define KABI_HIP_LINK_H

#include "kabi/Compiler/Compiler.h"

namespace kabi::hip {

/// What clang asks of lld.
struct LinkCommand {
  /// Reads lld's arguments, without the name of the program.
  static llvm::Expected<LinkCommand> parse(llvm::ArrayRef<const char *> words);

  struct Input {
    std::string path;
    /// If not, it is an archive that gives only what the others need.
    bool isWhole;
  };
  std::vector<Input> inputs;
  std::string output;
  std::string chip;
  /// In LLVM's spelling, as in "+xnack,+cumode".
  std::string features;
  unsigned optLevel = 2;
  bool mayPreload = true;
  /// Each `--kabi-NAME`, as `--NAME`.
  std::vector<std::string> kabiFlags;
  /// What was given to clang with `-mllvm`.
  std::vector<std::string> llvmFlags;
  /// All other arguments, which are for the link of the machine code.
  std::vector<std::string> linkerFlags;
};

/// Returns the code object, or fails after a diagnostic. In a mode that renames
/// kernels, they keep the stock layout, and get twins in that mode.
mlir::FailureOr<std::string> link(const LinkCommand &command,
                                  const CompileOptions &options,
                                  mlir::MLIRContext &context);

} // namespace kabi::hip

#endif // KABI_HIP_LINK_H
