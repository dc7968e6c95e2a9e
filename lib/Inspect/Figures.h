//===- Figures.h - The numbers that every output shows ----------*- C++ -*-===//

#ifndef KABI_LIB_INSPECT_FIGURES_H
#define KABI_LIB_INSPECT_FIGURES_H

#include "kabi/Inspect/Report.h"

namespace kabi::inspect {

struct Figure {
  enum Group { Segment, Code, Resources };
  enum Goal { Neither, Lower, Higher };
  /// Nothing for a statistic of a kernel that was not disassembled.
  using Value = std::optional<uint64_t>;

  llvm::StringLiteral jsonKey;
  llvm::StringLiteral label;
  /// The heading in a summary. Empty for a figure that is not shown there.
  llvm::StringLiteral heading;
  Group group;
  Goal goal;
  /// Whether a sum over kernels means anything.
  bool hasTotal;
  Value (*get)(const KernelReport &);
};

llvm::ArrayRef<Figure> getFigures();

/// Returns the number, or "-".
std::string toText(Figure::Value value);

/// A figure, or a count of kernels, over several kernels.
struct Total {
  llvm::StringRef label;
  Figure::Goal goal;
  Figure::Value value;
};

std::vector<Total> getTotals(llvm::ArrayRef<const KernelReport *> kernels);
std::vector<Total> getTotals(const Report &report);

/// Returns a printable name for the row of each kernel.
std::vector<std::string>
getRowNames(llvm::ArrayRef<const KernelReport *> kernels);

/// Returns short remarks on what the figures leave out.
std::vector<std::string> getRemarks(const KernelReport &report);

} // namespace kabi::inspect

#endif // KABI_LIB_INSPECT_FIGURES_H
