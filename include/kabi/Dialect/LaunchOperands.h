//===- LaunchOperands.h - What a launch passes ------------------*- C++ -*-===//

#ifndef KABI_DIALECT_LAUNCHOPERANDS_H
#define KABI_DIALECT_LAUNCHOPERANDS_H

#include "kabi/Dialect/KABIOps.h"
#include "kabi/Runtime/Plan.h"
#include "mlir/IR/BuiltinOps.h"

namespace kabi {

/// Returns the launches that look their kernels up in `module`.
template <typename OpT>
llvm::SmallVector<OpT> getLaunches(mlir::ModuleOp module) {
  llvm::SmallVector<OpT> launches;
  module.getBodyRegion().walk<mlir::WalkOrder::PreOrder>(
      [&](mlir::Operation *op) {
        if (auto launch = llvm::dyn_cast<OpT>(op))
          launches.push_back(launch);
        return op->hasTrait<mlir::OpTrait::SymbolTable>()
                   ? mlir::WalkResult::skip()
                   : mlir::WalkResult::advance();
      });
  return launches;
}

/// The operand of a launch from which one parameter of its kernel comes.
struct ParameterSource {
  mlir::Value operand;
  /// Whether the operand points to the parameter's bytes.
  bool isAddress = false;
  /// If the operand is a memref, the position in its descriptor.
  std::optional<unsigned> field;
};

/// Returns a source for each parameter of `kernel`, which `launch` matches.
llvm::SmallVector<ParameterSource> getParameterSources(LaunchOp launch,
                                                       KernelOp kernel);

} // namespace kabi

#endif // KABI_DIALECT_LAUNCHOPERANDS_H
