//===- LaunchTypes.cpp - kabi.launch under upstream's gpu-to-llvm ---------===//
//
// Host code may be converted while its launches are still in the source
// signature. They then follow it: a memref becomes its fields, and a token the
// stream that upstream makes of it.
//
//===----------------------------------------------------------------------===//

#include "kabi/Conversion/Passes.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMInterface.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"

using namespace mlir;
using namespace kabi;

namespace {
struct ConvertLaunchTypes : ConvertOpToLLVMPattern<LaunchOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(LaunchOp launch, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Value token = launch.getAsyncToken();
    size_t dependencies = launch.getAsyncDependencies().size();
    if (dependencies > (token ? 1 : 0) ||
        (token && !getTypeConverter()->convertType(token.getType())))
      return rewriter.notifyMatchFailure(launch, "no one stream fits");
    Location loc = launch.getLoc();
    Value stream = dependencies ? adaptor.getAsyncDependencies().front()
                                : adaptor.getStream();
    if (token && !stream) {
      // Upstream tells a stream from an event by the call that makes it.
      auto wait =
          gpu::WaitOp::create(rewriter, loc, token.getType(), ValueRange());
      Value fresh = wait.getAsyncToken();
      if (failed(rewriter.legalize(wait)))
        return failure();
      stream = rewriter.getRemappedValue(fresh);
    }

    SmallVector<Value> operands;
    for (auto [type, value] :
         llvm::zip_equal(launch.getKernelOperands().getTypes(),
                         adaptor.getKernelOperands())) {
      if (auto memref = dyn_cast<MemRefType>(type))
        MemRefDescriptor::unpack(rewriter, loc, value, memref, operands);
      else
        operands.push_back(value);
    }
    LaunchOp::create(rewriter, loc, Type(), ValueRange(), launch.getKernel(),
                     adaptor.getClusters(), adaptor.getBlocks(),
                     adaptor.getThreads(), adaptor.getDynamicLds(), operands,
                     stream)
        ->setDiscardableAttrs(launch->getDiscardableAttrDictionary());
    rewriter.replaceOp(launch, token ? ValueRange(stream) : ValueRange());
    return success();
  }
};

struct ToLLVMInterface : ConvertToLLVMPatternInterface {
  using ConvertToLLVMPatternInterface::ConvertToLLVMPatternInterface;

  void populateConvertToLLVMConversionPatterns(
      ConversionTarget &target, LLVMTypeConverter &converter,
      RewritePatternSet &patterns) const override {
    patterns.add<ConvertLaunchTypes>(converter);
    // A launch that cannot be converted yet may stay.
    target.addDynamicallyLegalOp<LaunchOp>([&converter](LaunchOp launch) {
      return converter.isLegal(launch) ? std::optional(true) : std::nullopt;
    });
  }
};
} // namespace

void kabi::registerConvertLaunchToLLVMInterface(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *, KABIDialect *dialect) {
    dialect->addInterfaces<ToLLVMInterface>();
  });
}
