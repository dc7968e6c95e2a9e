//===- StandIn.h - What can be read of a foreign function -------*- C++ -*-===//

#ifndef KABI_LIB_TARGET_BOUNDARY_STANDIN_H
#define KABI_LIB_TARGET_BOUNDARY_STANDIN_H

#include "kabi/Dialect/Implicit.h"
#include "kabi/LLVMIR/IRText.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace kabi {

/// A module that may be newer than LLVM 22.
struct ForeignModule : text::Module {
  ForeignModule(llvm::MemoryBufferRef input, mlir::MLIRContext &context);

  mlir::InFlightDiagnostic emitError(llvm::StringRef token) const;
  bool isType(llvm::StringRef name) const;

  mlir::FileLineColLoc loc;
  llvm::DataLayout dataLayout;
  BlockFormat format;
};

/// The intrinsic to which a stand-in hands each value that the body needs.
inline constexpr llvm::StringLiteral needName = "@llvm.fake.use";

/// The variable in which lowered IR carries its plan.
inline constexpr llvm::StringLiteral planName = "@kabi.plan";

struct StandIn {
  /// A parameter, or a statement that loads or narrows what the dispatch gives.
  struct Value {
    std::string name;
    std::string type;
    /// The parameter or the statement, without what LLVM 22 need not see.
    std::string text;
    /// Null for a parameter.
    const text::Statement *statement = nullptr;
    bool isAggregate = false;
  };

  /// Only a kernel's stand-in has parameters. Fails with a diagnostic.
  static mlir::FailureOr<StandIn> make(const ForeignModule &module,
                                       const text::Function &function);

  /// Prints the function on one line. Returns where each statement ends.
  llvm::SmallVector<uint64_t> print(llvm::raw_ostream &os,
                                    llvm::StringRef attributes = "") const;

  /// Prints, on one line, what a module of `standIns` must begin with.
  static void printPreamble(llvm::raw_ostream &os, const ForeignModule &module,
                            llvm::ArrayRef<StandIn> standIns);

  const text::Function *function;
  /// In the order of the source.
  std::vector<Value> values = {};
  /// The statements that are not among the values, and may do anything.
  std::vector<const text::Statement *> body = {};
  /// The values that those mention, by first mention.
  llvm::SetVector<unsigned> needed = {};
  /// The pointers to implicit arguments that are among the values.
  Uses pointers = Uses::None;
  /// The named types that the values mention.
  std::vector<std::string> types = {};
  /// The number that an entry block without a label has.
  unsigned entryNumber = 0;
};

/// Returns what the functions that are not kernels may use, all together.
Uses getCalleeUses(const ForeignModule &module, llvm::LLVMContext &context);

/// Returns what a kernel's body may use besides the stand-in's values.
Uses getBodyUses(const ForeignModule &module, const StandIn &kernel,
                 Uses calleeUses);

/// Returns the text of `module` with the boundaries of `lowered`, which holds
/// what became of `kernels`, in that order.
mlir::FailureOr<std::string> graft(const ForeignModule &module,
                                   llvm::ArrayRef<StandIn> kernels,
                                   const text::Module &lowered);

} // namespace kabi

#endif // KABI_LIB_TARGET_BOUNDARY_STANDIN_H
