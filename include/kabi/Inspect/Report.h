//===- Report.h - All that is known about a file's kernels ------*- C++ -*-===//

#ifndef KABI_INSPECT_REPORT_H
#define KABI_INSPECT_REPORT_H

#include "kabi/Inspect/Disassembly/Statistics.h"
#include "kabi/Object/Bundle.h"
#include "kabi/Object/CodeObject.h"

#include <deque>

namespace kabi::inspect {

struct Options {
  /// Keeps the kernels whose name, mangled or demangled, contains this.
  std::string filter;
  /// Keeps the code objects that run on this chip, or on a target ID such as
  /// "gfx90a:xnack-". Empty keeps all.
  std::string chip;
  /// Whether to compute the statistics, which takes most of the time.
  bool disassemble = true;
};

struct KernelReport {
  const object::CodeObject *object = nullptr;
  const object::Kernel *kernel = nullptr;
  /// Null unless the object stores a plan for the kernel.
  const plan::Kernel *storedPlan = nullptr;
  /// The source name, demangled if it is mangled.
  std::string displayName;
  std::optional<disassembly::Statistics> statistics;
  /// A twin is a rewritten copy of a kernel, beside the one with the stock
  /// layout. Ordinary launches reach the twin.
  bool isTwin = false;
  bool hasTwin = false;

  llvm::StringRef getSourceName() const;
  /// Returns the chip and its features, such as "gfx90a:xnack-".
  llvm::StringRef getTargetId() const;
  /// Returns the stored plan, or else the one that the metadata implies.
  llvm::Expected<plan::Kernel> getPlan() const;
};

/// Points into the file that it was made from, which must outlive it.
class Report {
public:
  /// Takes any file that object::findCodeObjects does. It is an error if the
  /// options are set and keep nothing.
  static llvm::Expected<Report> create(llvm::MemoryBufferRef file,
                                       const Options &options = {});

  llvm::StringRef getFileName() const { return fileName; }
  llvm::ArrayRef<KernelReport> getKernels() const { return kernels; }

  /// Returns one plan for each kernel name: its twin's, if it has one. Fails if
  /// the copies of a kernel in several code objects differ in theirs.
  llvm::Expected<plan::Plan> getPlan() const;

private:
  llvm::Error addKernels(object::CodeObject object, llvm::StringRef filter);

  std::string fileName;
  object::FoundObjects found;
  /// Deques, because `kernels` points into them as they grow.
  std::deque<object::CodeObject> objects;
  std::deque<plan::Plan> plans;
  std::vector<KernelReport> kernels;
};

} // namespace kabi::inspect

#endif // KABI_INSPECT_REPORT_H
