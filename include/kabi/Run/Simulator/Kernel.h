//===- Kernel.h - Run an AMDGPU kernel on the CPU ---------------*- C++ -*-===//
//
//   Expected<Kernel> kernel = Kernel::compile(module, "scale");
//   DeviceMemory memory;
//   uint64_t data = memory.allocate("data", contents);
//   ... put `data` into the kernarg bytes ...
//   Error fault = kernel->run(launch, kernarg, memory);
//
// A run is deterministic: groups run in order, and each work-item runs until it
// ends or has to wait for others. Cross-lane operations see the lanes that a
// wave has active when it reconverges as early as it can. Not modelled: data
// races, lanes that rely on lockstep without a wave barrier, spinning on a
// later work-item, denormal modes, and the last bits of approximate math.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_RUN_SIMULATOR_KERNEL_H
#define KABI_RUN_SIMULATOR_KERNEL_H

#include "kabi/Run/Simulator/DeviceMemory.h"
#include "kabi/Run/Simulator/Launch.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace llvm {
class Module;
} // namespace llvm

namespace kabi::exec {

/// A function `i64 (i64 bits, i64 from, i64 to, i64 mode)` that a kernel may
/// declare. It converts between any two of APFloat's formats, given by their
/// `APFloat::Semantics`, with an `llvm::RoundingMode`.
inline constexpr llvm::StringLiteral convertFloatName = "kabi.convert_float";

/// Host code for one kernel. It keeps no reference to its module, and any
/// number of threads may run it at once, each with its own memory.
class Kernel {
public:
  /// Compiles `name` and all that it reaches, or names the construct that
  /// cannot be run. The module is not changed, but no other thread may use its
  /// context meanwhile. Undefined `__ockl_get_*` and `__ocml_*` functions are
  /// provided. A `waveSize` of 0 means that of the kernel's target attributes,
  /// and without them, as in Triton's IR, cross-lane operations are refused.
  static llvm::Expected<Kernel> compile(const llvm::Module &module,
                                        llvm::StringRef name,
                                        unsigned waveSize = 0);

  /// Runs the grid. `kernarg` is the whole segment, hidden fields included;
  /// parameters are read from it at the offsets that the backend would use.
  ///
  /// The first fault ends the run, leaving `memory` as it then was, and is
  /// returned with the work-item and the instruction: an access that is out of
  /// bounds, misaligned, in the wrong address space or a write to constant
  /// memory; a trap; `unreachable`; division by zero; use of an input that an
  /// `amdgpu-no-*` attribute denies; stack overflow; deadlock; the step limit.
  llvm::Error run(const Launch &launch, llvm::ArrayRef<uint8_t> kernarg,
                  DeviceMemory &memory) const;

private:
  struct Impl;
  explicit Kernel(std::shared_ptr<const Impl> impl) : impl(std::move(impl)) {}
  std::shared_ptr<const Impl> impl;
};

} // namespace kabi::exec

#endif // KABI_RUN_SIMULATOR_KERNEL_H
