//===- CopyProgram.h - A kernel's packing, compiled for speed ---*- C++ -*-===//
//
// A launch moves many small values, and a call to memcpy costs several times
// what such a move does. So the moves are grouped by width when a plan is
// opened, and each group runs as a loop of plain loads and stores.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_LIB_RUNTIME_COPYPROGRAM_H
#define KABI_LIB_RUNTIME_COPYPROGRAM_H

#include "kabi-c/Runtime.h"
#include "kabi/Runtime/Transfers.h"

#include <array>

namespace kabi {

class CopyProgram {
public:
  /// Expects a kernel of a verified plan.
  explicit CopyProgram(const plan::Kernel &kernel);

  /// Writes every byte of the segment. It cannot fail, and returns a status so
  /// that the C API can end in a jump to it.
  KabiStatus run(const void *const *arguments, void *segment) const {
    return entry(*this, arguments, static_cast<char *>(segment));
  }

private:
  using Entry = KabiStatus (*)(const CopyProgram &, const void *const *,
                               char *);

  struct Move {
    uint32_t offset;
    uint32_t argument;
    uint32_t argumentOffset;
  };

  /// Moves are 1, 2, 4, 8 or 16 bytes wide.
  static constexpr unsigned numWidths = 5;

  void addCopy(const plan::Copy &copy);
  Entry selectEntry() const;

  template <unsigned Log2Width>
  void runMoves(size_t count, const void *const *arguments,
                char *segment) const;
  template <size_t NumQwords, size_t NumDwords>
  static KabiStatus runShort(const CopyProgram &program,
                             const void *const *arguments, char *segment);
  static KabiStatus runAny(const CopyProgram &program,
                           const void *const *arguments, char *segment);
  template <size_t... Indices>
  static Entry getShortEntry(size_t index, std::index_sequence<Indices...>);

  Entry entry;
  /// Covers all bytes that must be zero. The moves then overwrite the others.
  plan::Range zeros = {0, 0};
  std::array<std::vector<Move>, numWidths> moves;
  std::vector<plan::Copy> longCopies;
  std::vector<plan::Conversion> conversions;
};

} // namespace kabi

#endif // KABI_LIB_RUNTIME_COPYPROGRAM_H
