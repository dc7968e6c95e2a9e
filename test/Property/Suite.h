//===- Suite.h - Random kernels, and what they must do ----------*- C++ -*-===//
//
// A kernel stores what it reads of its arguments. The generator works out those
// values as it writes the code, with a layout of its own, so they owe nothing
// to the compiler or to the engines that run the result.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_TEST_PROPERTY_SUITE_H
#define KABI_TEST_PROPERTY_SUITE_H

#include "MachineCode/Interpreter.h"
#include "kabi/Compiler/Pipeline.h"
#include "kabi/Run/Call.h"

namespace kabi::property {

using Bytes = std::vector<uint8_t>;
using machine_code::Memory;

enum class FrontEnd { LLVMIR, LLVMFunc, GpuFunc, Dialect };

/// All that decides a module.
struct Recipe {
  /// Draws the front end and the target from `seed`.
  explicit Recipe(uint64_t seed, bool hasIndices = false);
  /// Returns the flags that make `kabi-compile` compile for `target`.
  std::string getFlags() const;

  uint64_t seed;
  /// Whether the kernels compute indices, or else read arguments of any type.
  bool hasIndices;
  FrontEnd frontEnd;
  TargetOptions target;
  /// The code object version whose offsets the source uses.
  unsigned sourceVersion;
  unsigned indexBits = 64;
  unsigned numKernels = 16;
  unsigned casesPerKernel = 4;
  /// Where the one buffer of each case lies.
  uint64_t address;
  /// Leave out what a launch through HIP cannot set, such as a global offset.
  bool isForHip = false;
  /// To make a reproducer: keep one kernel, and of its probes those in the
  /// mask.
  std::optional<unsigned> onlyKernel;
  uint32_t probeMask = UINT32_MAX;
};

inline constexpr unsigned maxProbes = 12;

/// The memory of a kernel whose addresses can lie far apart.
struct Scattered {
  Memory loaded, storedByOne;
  /// None if the grid is too large to run.
  std::optional<Memory> storedByAll;
};

/// One launch of a kernel.
struct Case {
  run::Call call;
  /// A work-item that does all of the kernel's stores, or `storedByOne`.
  exec::Launch::Extent groupId, workItemId;
  /// The buffer.
  Bytes before, after;
  /// What stands in for the buffer in a kernel that computes indices.
  std::optional<Scattered> scattered = {};
};

/// Returns the dword of a call's segment that group ids must be below for the
/// fast path to run. It is null for a kernel that has no such path.
using GetGuard = llvm::function_ref<uint32_t(const run::Call &)>;

struct Sample {
  unsigned index;
  std::vector<Case> cases;
  /// For each argument of a call, its width if it is an integer, or else 0.
  std::vector<unsigned> integerWidths;
  /// The mode that it must get: the target's, or one that it asks for.
  std::string abi;
  /// If set, `cases` are blank, and this completes each once the kernel has
  /// been compiled.
  std::function<std::optional<Case>(const run::Call &, unsigned, GetGuard)>
      drawCase = {};
};

struct Suite {
  std::string fileName;
  std::string source;
  /// If the source is LLVM IR for the target's version, the same as MLIR.
  std::string twin;
  std::vector<Sample> samples;
};

/// `context` needs `registerDialects`.
Suite generate(const Recipe &recipe, mlir::MLIRContext &context);

/// Returns the value of the field that the metadata calls `hidden_<name>`, or
/// of a size in the dispatch packet. None if there is no such field.
std::optional<uint64_t> getImplicitValue(llvm::StringRef name,
                                         const run::Call &call);

} // namespace kabi::property

#endif // KABI_TEST_PROPERTY_SUITE_H
