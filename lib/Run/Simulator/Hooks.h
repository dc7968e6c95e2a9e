//===- Hooks.h - What translated code calls ---------------------*- C++ -*-===//
//
// Each hook acts for the running work-item. All integers are 64 bits wide,
// which spares the translator the host's rules for extending arguments.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_LIB_RUN_SIMULATOR_HOOKS_H
#define KABI_LIB_RUN_SIMULATOR_HOOKS_H

#include <cstdint>

namespace kabi::exec::hooks {

/// Ends the launch with the message of the site.
void failIf(uint64_t site, uint64_t condition);
void step(uint64_t site);
void enterCall(uint64_t site);
void leaveCall();

/// The host address of `size` bytes, which must not be 0.
uint8_t *access(uint64_t site, uint64_t address, uint64_t size);
/// As access(), but if `inRange` is false reads give 0 and writes are dropped.
uint8_t *accessIf(uint64_t site, uint64_t address, uint64_t size,
                  uint64_t inRange);
void copy(uint64_t toSite, uint64_t to, uint64_t fromSite, uint64_t from,
          uint64_t size);
void fill(uint64_t site, uint64_t to, uint64_t byte, uint64_t size);
uint64_t allocate(uint64_t site, uint64_t count, uint64_t elementSize);
uint64_t saveStack();
void restoreStack(uint64_t mark);

enum class GridQuery {
  LocalId,
  GroupId,
  GlobalId,
  LocalSize,
  EnqueuedLocalSize,
  GlobalSize,
  GroupCount,
  GlobalOffset,
  Dimensions,
  LocalLinearId,
  GlobalLinearId,
};
uint64_t queryGrid(uint64_t query, uint64_t dimension);

void signalBarrier();
void waitAtBarrier(uint64_t site);

/// The bits set in `mask << shift` below this lane.
uint64_t countLowerLanes(uint64_t mask, uint64_t shift);
uint64_t ballot(uint64_t site, uint64_t condition);
uint64_t readFirstLane(uint64_t site, uint64_t value);
uint64_t readLane(uint64_t site, uint64_t value, uint64_t lane);
uint64_t permuteBackward(uint64_t site, uint64_t value, uint64_t byteAddress);
/// Trades the odd rows of `first` for the even rows of `second`, and returns
/// both dwords.
uint64_t swapRows(uint64_t site, uint64_t first, uint64_t second,
                  uint64_t rowSize);
uint64_t swizzle(uint64_t site, uint64_t value, uint64_t pattern);
/// Reads within the row of 16 lanes at `rowXor` from this lane's.
uint64_t permuteRow(uint64_t site, uint64_t value, uint64_t selectors,
                    uint64_t rowXor, uint64_t ifInactive);
uint64_t updateDpp(uint64_t site, uint64_t old, uint64_t value,
                   uint64_t control, uint64_t rowMask, uint64_t bankMask,
                   uint64_t zeroIfInvalid);

} // namespace kabi::exec::hooks

#endif // KABI_LIB_RUN_SIMULATOR_HOOKS_H
