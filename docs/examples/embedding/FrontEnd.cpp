#include "FrontEnd.h"

#include "kabi/Dialect/KABIOps.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;

OwningOpRef<ModuleOp> emitSum(MLIRContext &context, ArrayRef<char *> program) {
  context.loadDialect<kabi::KABIDialect>();
  ImplicitLocOpBuilder builder(UnknownLoc::get(&context), &context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(builder.getLoc());
  builder.setInsertionPointToStart(module->getBody());
  builder.setInsertionPointToStart(
      gpu::GPUModuleOp::create(builder, "kernels").getBody());

  Type i32 = builder.getI32Type();
  Type pointer = LLVM::LLVMPointerType::get(&context, kabi::GlobalSpace);
  Type array = LLVM::LLVMArrayType::get(i32, 64);
  Attribute signature[] = {
      kabi::ArgumentAttr::get(pointer),
      kabi::ArgumentAttr::get(&context, builder.getStringAttr("terms"), array,
                              /*byRef=*/true, std::nullopt, nullptr)};
  builder.setInsertionPointToStart(
      &kabi::KernelOp::create(builder, "sum", signature).front());

  Value out = kabi::ArgOp::create(builder, pointer, 0);
  Value terms =
      kabi::ByRefOp::create(builder, kabi::RefType::get(&context, array), 1);
  Value sum = LLVM::ZeroOp::create(builder, i32);
  for (StringRef word : program) {
    uint32_t index;
    if (word.getAsInteger(10, index)) {
      builder.emitError() << "'" << word << "' is not the number of a term";
      return nullptr;
    }
    Value term = kabi::FieldOp::create(builder, i32, terms, ValueRange(),
                                       ArrayRef<int64_t>{index});
    sum = LLVM::AddOp::create(builder, sum, term);
  }
  LLVM::StoreOp::create(builder, sum, out);
  kabi::ReturnOp::create(builder);
  if (failed(verify(*module)))
    return nullptr;
  return module;
}
