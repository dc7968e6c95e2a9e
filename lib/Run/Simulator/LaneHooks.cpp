//===- LaneHooks.cpp - Hooks for cross-lane operations --------------------===//

#include "Dispatch.h"
#include "Hooks.h"

using namespace llvm;
using namespace kabi::exec;

static constexpr uint64_t noLane = 64;

uint64_t hooks::countLowerLanes(uint64_t mask, uint64_t shift) {
  return popcount(mask << shift &
                  maskTrailingOnes<uint64_t>(Dispatch::get().getLane()));
}

uint64_t hooks::ballot(uint64_t site, uint64_t condition) {
  const Exchange &lanes = Dispatch::get().exchange(site, condition);
  uint64_t result = 0;
  for (unsigned lane = 0; lane < 64; ++lane)
    if (lanes.isActive(lane))
      result |= lanes.values[lane] << lane;
  return result;
}

uint64_t hooks::readFirstLane(uint64_t site, uint64_t value) {
  const Exchange &lanes = Dispatch::get().exchange(site, value);
  return lanes.values[countr_zero(lanes.activeLanes)];
}

static uint64_t fetch(uint64_t site, uint64_t value, uint64_t lane,
                      uint64_t ifInactive) {
  const Exchange &lanes = Dispatch::get().exchange(site, value);
  return lanes.isActive(lane) ? lanes.values[lane] : ifInactive;
}

uint64_t hooks::readLane(uint64_t site, uint64_t value, uint64_t lane) {
  return fetch(site, value, lane % Dispatch::get().program.waveSize,
               undefinedByte * 0x0101'0101'0101'0101u);
}

uint64_t hooks::permuteBackward(uint64_t site, uint64_t value,
                                uint64_t byteAddress) {
  Dispatch &dispatch = Dispatch::get();
  uint64_t span =
      std::min(dispatch.program.waveSize, dispatch.program.permuteSpan);
  uint64_t first = alignDown(dispatch.getLane(), span);
  return fetch(site, value, first + byteAddress / 4 % span, 0);
}

uint64_t hooks::swapRows(uint64_t site, uint64_t first, uint64_t second,
                         uint64_t rowSize) {
  uint64_t lane = Dispatch::get().getLane();
  bool isOdd = lane & rowSize;
  uint64_t &traded = isOdd ? first : second;
  traded = fetch(site, traded, lane ^ rowSize, traded);
  return Make_64(second, first);
}

static uint64_t permuteQuad(uint64_t lane, uint64_t selectors) {
  return (lane & ~3u) | (selectors >> 2 * (lane & 3) & 3);
}

uint64_t hooks::swizzle(uint64_t site, uint64_t value, uint64_t pattern) {
  Dispatch &dispatch = Dispatch::get();
  uint64_t lane = dispatch.getLane();
  if (pattern >= 0xc000)
    dispatch.fail(site, "the rotate and FFT swizzles are not supported");
  if (pattern & 0x8000)
    return fetch(site, value, permuteQuad(lane, pattern), 0);
  uint64_t source = ((lane & pattern) | pattern >> 5) ^ pattern >> 10;
  return fetch(site, value, (lane & 32) | (source & 31), 0);
}

uint64_t hooks::permuteRow(uint64_t site, uint64_t value, uint64_t selectors,
                           uint64_t rowXor, uint64_t ifInactive) {
  uint64_t lane = Dispatch::get().getLane(), column = lane % 16;
  uint64_t row = (lane - column) ^ rowXor;
  return fetch(site, value, row + (selectors >> 4 * column & 15), ifInactive);
}

/// The lane that `lane` reads, or nothing for an unknown control.
static std::optional<uint64_t> getDppSource(uint64_t lane, uint64_t control) {
  uint64_t column = lane % 16, row = lane - column, amount = control % 16;
  if (control < 0x100)
    return permuteQuad(lane, control);
  switch (control - amount) {
  case 0x100: // row_shl
    return column + amount < 16 ? lane + amount : noLane;
  case 0x110: // row_shr
    return column >= amount ? lane - amount : noLane;
  case 0x120: // row_ror
    return row + (column - amount) % 16;
  case 0x150: // row_share
    return row + amount;
  case 0x160: // row_xmask
    return lane ^ amount;
  }
  switch (control) {
  case 0x130: // wave_shl
    return lane + 1;
  case 0x134: // wave_rol
    return (lane + 1) % 64;
  case 0x138: // wave_shr
    return lane ? lane - 1 : noLane;
  case 0x13c: // wave_ror
    return (lane - 1) % 64;
  case 0x140: // row_mirror
    return lane ^ 15;
  case 0x141: // row_half_mirror
    return lane ^ 7;
  case 0x142: // row_bcast:15
    return row ? row - 1 : noLane;
  case 0x143: // row_bcast:31
    return lane >= 32 ? 31 : noLane;
  }
  return std::nullopt;
}

uint64_t hooks::updateDpp(uint64_t site, uint64_t old, uint64_t value,
                          uint64_t control, uint64_t rowMask, uint64_t bankMask,
                          uint64_t zeroIfInvalid) {
  Dispatch &dispatch = Dispatch::get();
  uint64_t lane = dispatch.getLane();
  std::optional<uint64_t> source = getDppSource(lane, control);
  if (!source)
    dispatch.fail(site, "unknown DPP control 0x" + Twine::utohexstr(control));
  uint64_t result = fetch(site, value, *source, zeroIfInvalid ? 0 : old);
  bool enabled = rowMask >> lane / 16 & bankMask >> lane / 4 % 4 & 1;
  return enabled ? result : old;
}
