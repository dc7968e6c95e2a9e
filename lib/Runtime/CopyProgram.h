//===- CopyProgram.h - A kernel's packing, compiled for speed ---*- C++ -*-===//
//
// A launch moves many small values, and a call to memcpy costs several times
// what such a move does. So the moves are grouped by width when a plan is
// opened. Each group becomes a stage of plain loads and stores, which ends by
// jumping to the next stage; a kernel pays nothing for a group that it lacks.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_LIB_RUNTIME_COPYPROGRAM_H
#define KABI_LIB_RUNTIME_COPYPROGRAM_H

#include "Evaluator.h"
#include "kabi-c/Runtime.h"
#include "kabi/Runtime/Transfers.h"

#include <memory>

namespace kabi {

class CopyProgram {
public:
  /// All transfers have this one form, so that a stage can be any group of
  /// them.
  using Move = plan::Conversion;

  struct Stage {
    /// Cannot fail, and returns a status so that the C API can end in a jump.
    /// It is null in the stage that ends the program.
    KabiStatus (*run)(const Stage *stage, const void *const *arguments,
                      char *segment);
    std::vector<Move> moves;
    /// For the stage that writes the computed slots.
    std::shared_ptr<const Evaluator> evaluator = {};
  };

  /// Expects a kernel of a verified plan.
  explicit CopyProgram(const plan::Kernel &kernel);

  /// Writes every byte of the segment.
  KabiStatus run(const void *const *arguments, void *segment) const {
    return stages[0].run(stages.data(), arguments,
                         static_cast<char *>(segment));
  }

private:
  /// There are never more than a dozen, so the stack stays shallow even where
  /// the compiler does not turn the calls between them into jumps.
  std::vector<Stage> stages;
};

} // namespace kabi

#endif // KABI_LIB_RUNTIME_COPYPROGRAM_H
