//===- Reference.h - Launch a kernel as the stock tools do ------*- C++ -*-===//
//
// The yardstick for kabi's rewrites. It deliberately shares no layout code or
// table with them, so that one mistake cannot hide on both sides.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_RUN_SIMULATOR_REFERENCE_H
#define KABI_RUN_SIMULATOR_REFERENCE_H

#include "kabi/Run/Simulator/Kernel.h"

namespace kabi::exec {

/// The hidden fields that come from the runtime instead of from the grid.
struct RuntimeFields {
  uint64_t printfBuffer = 0;
  uint64_t hostcallBuffer = 0;
  uint64_t multigridSyncArg = 0;
  uint64_t heap = 0;
  uint64_t defaultQueue = 0;
  uint64_t completionAction = 0;
  uint32_t privateBase = 0;
  uint32_t sharedBase = 0;
  uint64_t queuePtr = 0;
};

/// Where code for version 5 or 6 finds a field: in the implicit block, or in
/// the dispatch packet.
struct FieldPlace {
  bool isInPacket;
  unsigned offset;
};

/// Looks up a name such as "group_size_x", "heap_v1" or "grid_size_z".
std::optional<FieldPlace> findField(llvm::StringRef name);

/// The bytes of each argument. A `byref` argument is given as its pointee, and
/// tail padding may be left off.
using ArgumentBytes = llvm::ArrayRef<std::vector<uint8_t>>;

/// The segment that stock LLVM expects for `kernel`, with the implicit block of
/// the module's code object version. Padding holds `undefinedByte`.
llvm::Expected<std::vector<uint8_t>>
buildStockKernarg(const llvm::Module &module, llvm::StringRef kernel,
                  ArgumentBytes arguments, const Launch &launch,
                  const RuntimeFields &fields = {});

} // namespace kabi::exec

#endif // KABI_RUN_SIMULATOR_REFERENCE_H
