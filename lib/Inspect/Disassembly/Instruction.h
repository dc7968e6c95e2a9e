//===- Instruction.h - What the statistics need of the code -----*- C++ -*-===//

#ifndef KABI_LIB_INSPECT_DISASSEMBLY_INSTRUCTION_H
#define KABI_LIB_INSPECT_DISASSEMBLY_INSTRUCTION_H

#include "kabi/Inspect/Disassembly/Disassembler.h"

#include <array>
#include <vector>

namespace kabi::disassembly {

/// Names one 32-bit register, or one lane of a VGPR. An SGPR is its own number.
using Location = uint32_t;
inline constexpr Location noLocation = ~0u;
inline constexpr Location firstLane = 1 << 16;

enum class Role : uint8_t {
  Other,
  Undecoded,
  /// Its first result is an address if one of its sources is.
  Arithmetic,
  /// Result i is a copy of source i.
  Copy,
  Wait,
  // Accesses to memory.
  Scalar,
  Global,
  Flat,
  Buffer,
  Scratch,
  // Control flow.
  Branch,
  ConditionalBranch,
  End,
  /// A long branch is these two with an addition between them.
  GetPc,
  SetPc,
};

struct Instruction {
  struct Result {
    Location first = noLocation;
    uint32_t count = 0;
  };

  Role role = Role::Undecoded;
  uint8_t size = 4;
  bool isLoad = false;
  bool isCompareAndSwap = false;
  bool waitsForScalarLoads = false;
  bool waitsForVectorLoads = false;
  /// For a branch, the distance in bytes from its end. Otherwise the constant
  /// that a scalar addition adds, or 0.
  int32_t constant = 0;
  std::array<Result, 2> results;
  /// The first register of each source. For an access, those of its address.
  std::array<Location, 3> sources = {noLocation, noLocation, noLocation};
};

/// Turns machine code into Instructions. Decoding is most of the cost of the
/// statistics and libraries repeat themselves, so it remembers encodings.
class InstructionReader {
public:
  explicit InstructionReader(const Disassembler &disassembler);

  void read(llvm::ArrayRef<uint8_t> code, std::vector<Instruction> &result);

private:
  struct CacheEntry {
    uint64_t encoding = 0;
    Instruction instruction;
  };

  Instruction readOne(llvm::ArrayRef<uint8_t> code);
  Instruction describe(llvm::ArrayRef<uint8_t> code) const;

  const Disassembler &disassembler;
  bool isGfx11;
  std::vector<CacheEntry> cache;
};

} // namespace kabi::disassembly

#endif // KABI_LIB_INSPECT_DISASSEMBLY_INSTRUCTION_H
