//===- Program.h - What translated code needs at run time -------*- C++ -*-===//

#ifndef KABI_LIB_RUN_SIMULATOR_PROGRAM_H
#define KABI_LIB_RUN_SIMULATOR_PROGRAM_H

#include <cstdint>
#include <string>
#include <vector>

namespace kabi::exec {

/// The simulated flat address space. Buffers lie above all of these.
inline constexpr uint64_t variablesAddress = 0x1000'0000'0000;
inline constexpr uint64_t kernargAddress = 0x2001'0000'0000;
inline constexpr uint64_t packetAddress = 0x2002'0000'0000;
inline constexpr uint64_t functionsAddress = 0x2003'0000'0000;
inline constexpr uint64_t ldsAperture = 0x3001'0000'0000;
inline constexpr uint64_t scratchAperture = 0x3002'0000'0000;

/// Dynamic LDS is at LDS address 0, and static variables from here on.
inline constexpr uint32_t staticLdsAddress = 1 << 28;

/// Limits on one variable, on dynamic LDS and on one work-item's scratch.
inline constexpr uint64_t maxVariableSize = 1 << 26;
inline constexpr uint64_t maxLdsSize = 1 << 19;
inline constexpr uint64_t maxScratchSize = 1 << 22;

/// An instruction that can fault or wait. Code names it by its index.
struct Site {
  std::string location;
  /// For an unconditional fault, what went wrong.
  std::string message = {};
  /// For an access.
  unsigned addressSpace = 0;
  uint64_t alignment = 1;
  bool writes = false;
  /// For a call or a wait: its place in the function's ConvergenceOrder.
  uint32_t rank = 0;
};

struct Variable {
  enum Kind { Mutable, Constant, Lds } kind;
  std::string name;
  /// Flat, also for LDS.
  uint64_t address;
  std::vector<uint8_t> contents;
  bool internal;
};

struct Program {
  std::string name;
  std::vector<Site> sites;
  std::vector<Variable> variables;
  /// May be 0, for unknown, during translation.
  unsigned waveSize = 0;
  /// The lanes among which `ds_bpermute` chooses, if fewer than a wave's.
  unsigned permuteSpan = 64;
  /// Upper bounds on the host stack frames of the translated functions.
  uint64_t largestFrame = 0, allFrames = 0;
  void (*entry)() = nullptr;
};

} // namespace kabi::exec

#endif // KABI_LIB_RUN_SIMULATOR_PROGRAM_H
