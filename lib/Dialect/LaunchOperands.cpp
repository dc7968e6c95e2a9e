//===- LaunchOperands.cpp - What a launch passes for each parameter -------===//

#include "kabi/Dialect/LaunchOperands.h"

#include "kabi/Dialect/Signature.h"

using namespace mlir;
using namespace kabi;

SmallVector<ParameterSource> kabi::getParameterSources(LaunchOp launch,
                                                       KernelOp kernel) {
  SmallVector<ParameterSource> sources;
  auto operand = launch.getKernelOperands().begin();
  for (auto [index, argument] :
       llvm::enumerate(kernel.getSignature().getAsRange<ArgumentAttr>())) {
    Type given = (*operand).getType();
    unsigned count = getParameters(argument, index).size();
    if (isa<MemRefType>(given)) {
      for (unsigned field = 0; field < count; ++field)
        sources.push_back({*operand, /*isAddress=*/false, field});
      ++operand;
      continue;
    }
    bool isAddress = argument.getByRef() && given != argument.getType() &&
                     isa<LLVM::LLVMPointerType>(given);
    for (unsigned i = 0; i < count; ++i)
      sources.push_back({*operand++, isAddress, std::nullopt});
  }
  return sources;
}
