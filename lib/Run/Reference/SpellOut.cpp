//===- SpellOut.cpp - The kabi dialect in upstream's terms ----------------===//
//
// Each operation becomes what its description says, in the plainest way: types
// are left for LLVM to lay out, and offsets are those of the engine.
//
//===----------------------------------------------------------------------===//

#include "Untouched.h"
#include "kabi/Run/Simulator/Reference.h"

using namespace mlir;
using namespace kabi;
using LLVM::LLVMDialect;

namespace {
class Speller {
public:
  explicit Speller(MLIRContext *context)
      : builder(UnknownLoc::get(context), context),
        constantPointer(LLVM::LLVMPointerType::get(context, 4)) {}

  void replaceKernel(KernelOp kernel);
  /// Returns null for an operation that has no plain form.
  Value spell(Operation *op);

  bool readsNamedField = false;
  bool readsBlock = false;

private:
  Value getArgument(Operation *op, unsigned index) {
    return op->getParentOfType<gpu::GPUFuncOp>().getArgument(index);
  }
  /// Null unless the argument is passed by reference.
  TypeAttr getPointee(Operation *op, unsigned index) {
    return op->getParentOfType<gpu::GPUFuncOp>().getArgAttrOfType<TypeAttr>(
        index, LLVMDialect::getByRefAttrName());
  }
  Value callIntrinsic(Type type, StringRef name) {
    return LLVM::CallIntrinsicOp::create(
               builder, type, builder.getStringAttr("llvm.amdgcn." + name),
               ValueRange())
        .getResult(0);
  }
  Value advance(Value pointer, int32_t bytes) {
    return LLVM::GEPOp::create(builder, pointer.getType(), builder.getI8Type(),
                               pointer, ArrayRef<LLVM::GEPArg>{bytes});
  }
  Value load(Type type, Value address) {
    return LLVM::LoadOp::create(builder, type, address, /*alignment=*/1);
  }
  Value getByteAddress(Operation *op, unsigned index, int32_t offset);
  template <typename PartOp>
  Value getPartAddress(PartOp op);
  Value spellImplicit(ImplicitOp op);

  ImplicitLocOpBuilder builder;
  Type constantPointer;
};
} // namespace

void Speller::replaceKernel(KernelOp kernel) {
  SmallVector<Type> types;
  SmallVector<DictionaryAttr> argumentAttrs;
  for (auto argument : kernel.getSignature().getAsRange<ArgumentAttr>()) {
    NamedAttrList attrs(argument.getAttrs());
    if (argument.getByRef())
      attrs.set(LLVMDialect::getByRefAttrName(),
                TypeAttr::get(argument.getType()));
    if (argument.getAlign())
      attrs.set(LLVMDialect::getAlignAttrName(),
                builder.getI64IntegerAttr(*argument.getAlign()));
    types.push_back(argument.getByRef() ? constantPointer : argument.getType());
    argumentAttrs.push_back(attrs.getDictionary(kernel.getContext()));
  }
  builder.setLoc(kernel.getLoc());
  builder.setInsertionPoint(kernel);
  auto function = gpu::GPUFuncOp::create(builder, kernel.getSymName(),
                                         builder.getFunctionType(types, {}));
  function.setAllArgAttrs(argumentAttrs);
  for (NamedAttribute attr : kernel->getDiscardableAttrs())
    function->setAttr(attr.getName(), attr.getValue());
  function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                    builder.getUnitAttr());
  function.getBody().takeBody(kernel.getBody());
  function.front().addArguments(
      types, SmallVector<Location>(types.size(), kernel.getLoc()));
  kernel.erase();
  function.walk([&](ReturnOp op) {
    builder.setInsertionPoint(op);
    gpu::ReturnOp::create(builder);
    op.erase();
  });
}

Value Speller::getByteAddress(Operation *op, unsigned index, int32_t offset) {
  return getPointee(op, index) ? advance(getArgument(op, index), offset)
                               : Value();
}

template <typename PartOp>
Value Speller::getPartAddress(PartOp op) {
  SmallVector<LLVM::GEPArg> steps = {0};
  auto next = op.getIndices().begin();
  for (int64_t step : op.getPath()) {
    if (ShapedType::isStatic(step)) {
      steps.push_back(int32_t(step));
      continue;
    }
    Value index = *next++;
    if (index.getType().isIndex())
      index =
          arith::IndexCastUIOp::create(builder, builder.getI64Type(), index);
    else if (index.getType().getIntOrFloatBitWidth() < 64)
      index = LLVM::ZExtOp::create(builder, builder.getI64Type(), index);
    steps.push_back(index);
  }
  unsigned argument = op.getRef().template getDefiningOp<ByRefOp>().getIndex();
  Type type = getPointee(op, argument).getValue();
  Value base = getArgument(op, argument);
  if (op.getPath().empty())
    return base;
  return LLVM::GEPOp::create(builder, constantPointer, type, base, steps);
}

Value Speller::spellImplicit(ImplicitOp op) {
  switch (op.getField()) {
  case Implicit::DispatchId:
    return callIntrinsic(op.getType(), "dispatch.id");
  case Implicit::DispatchPtr:
    return callIntrinsic(op.getType(), "dispatch.ptr");
  case Implicit::SegmentPtr:
    return callIntrinsic(op.getType(), "kernarg.segment.ptr");
  case Implicit::BlockPtr:
    readsBlock = true;
    return callIntrinsic(op.getType(), "implicitarg.ptr");
  default:
    break;
  }
  std::optional<exec::FieldPlace> place =
      exec::findField(stringifyImplicit(op.getField()));
  if (!place)
    return nullptr;
  readsNamedField |= !place->isInPacket;
  Value base = callIntrinsic(
      constantPointer, place->isInPacket ? "dispatch.ptr" : "implicitarg.ptr");
  return load(op.getType(), advance(base, place->offset));
}

Value Speller::spell(Operation *op) {
  builder.setLoc(op->getLoc());
  builder.setInsertionPoint(op);
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](ArgOp arg) { return getArgument(op, arg.getIndex()); })
      .Case([&](AddressOp address) { return getPartAddress(address); })
      .Case([&](FieldOp field) {
        return load(field.getType(), getPartAddress(field));
      })
      .Case([&](SpanOp span) {
        return getByteAddress(op, span.getIndex(), span.getBegin());
      })
      .Case([&](ReadOp read) {
        Value address = getByteAddress(op, read.getIndex(), read.getOffset());
        return address ? load(read.getType(), address) : Value();
      })
      .Case([&](ExtendedOp wide) -> Value {
        Value narrow = getArgument(op, wide.getIndex());
        if (wide.getExtension() == Extension::Sign)
          return LLVM::SExtOp::create(builder, wide.getType(), narrow);
        return LLVM::ZExtOp::create(builder, wide.getType(), narrow);
      })
      .Case([&](ImplicitOp implicit) { return spellImplicit(implicit); })
      .Default([](Operation *) { return Value(); });
}

FailureOr<unsigned> run::spellOutDialect(gpu::GPUModuleOp module,
                                         unsigned codeObjectVersion) {
  module.getContext()->loadDialect<arith::ArithDialect>();
  Speller speller(module.getContext());
  for (auto kernel : llvm::make_early_inc_range(module.getOps<KernelOp>()))
    speller.replaceKernel(kernel);

  SmallVector<Operation *> ops, references;
  module.walk([&](Operation *op) {
    if (isa_and_nonnull<KABIDialect>(op->getDialect()))
      (isa<ByRefOp>(op) ? references : ops).push_back(op);
    if (auto call = dyn_cast<LLVM::CallIntrinsicOp>(op))
      speller.readsBlock |= call.getIntrin() == "llvm.amdgcn.implicitarg.ptr";
  });
  for (Operation *op : ops) {
    Value plain = speller.spell(op);
    if (!plain)
      return op->emitError("only kabi's own rewrites can lower this '")
             << op->getName() << "'";
    op->getResult(0).replaceAllUsesWith(plain);
    op->erase();
  }
  for (Operation *op : references)
    op->erase();

  // A field has one value in every version, but v4 lacks the places of most.
  if (codeObjectVersion > 4 || !speller.readsNamedField)
    return codeObjectVersion;
  if (speller.readsBlock)
    return module.emitError("on code object v4, the module reads implicit "
                            "arguments both by name and by offset");
  return 5;
}
