//===- ByteMap.h - A kernel's segment, ready to draw ------------*- C++ -*-===//

#ifndef KABI_LIB_INSPECT_BYTEMAP_H
#define KABI_LIB_INSPECT_BYTEMAP_H

#include "kabi/Inspect/Report.h"

namespace kabi::inspect {

/// An `.args` entry or a gap between them. Its strings are printable.
struct Span {
  enum Category { Pointer, Value, Hidden, Padding };

  uint32_t offset = 0;
  uint32_t size = 0;
  Category category = Padding;
  /// Such as "out", "arg2", "params[8:12]" or "grid_dims".
  std::string label;
  /// The source type if it is known, or else the entry's kind.
  std::string type;
  /// The SGPRs that hold it, such as "s[2:3]", if it is preloaded.
  std::string registers;
  /// Such as "sign-extended".
  std::string remark;
  /// What to call it in a cell of one or two bytes.
  std::string shortLabel;
};

/// The part of one span that lies in one row of a byte map.
struct Cell {
  const Span *span;
  uint32_t size;

  llvm::StringRef getLabel() const {
    return size <= 2 ? span->shortLabel : span->label;
  }
};

struct Row {
  uint32_t offset = 0;
  /// Rows that one span fills are drawn once, unless some are preloaded.
  uint32_t repeats = 1;
  std::vector<Cell> cells;
  /// The bytes of this row that are preloaded, counted from its start.
  uint32_t preloadBegin = 0, preloadEnd = 0;
};

class Layout {
public:
  explicit Layout(const KernelReport &report);

  /// In the order of their offsets.
  llvm::ArrayRef<Span> getSpans() const { return spans; }

  /// Cuts the segment into rows of `width` bytes.
  std::vector<Row> getRows(uint32_t width) const;

private:
  std::vector<Span> spans;
  uint32_t segmentSize, preloadBegin, preloadEnd;
};

/// Returns how many bytes of the segment no entry, or only `hidden_none`, has.
uint32_t countPadding(const object::Kernel &kernel);

/// Returns a line such as "gfx942, code object v6, wave64, pack".
std::string describeOrigin(const KernelReport &report);

} // namespace kabi::inspect

#endif // KABI_LIB_INSPECT_BYTEMAP_H
