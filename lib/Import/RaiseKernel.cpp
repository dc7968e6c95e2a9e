//===- RaiseKernel.cpp - One LLVM kernel as kabi operations ---------------===//

#include "RaiseKernel.h"

#include "Boundary.h"
#include "kabi/Dialect/Builders.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "llvm/IR/InstIterator.h"

using namespace mlir;
using namespace kabi;

/// The function attribute that caps the preloaded dwords of one kernel.
static constexpr StringLiteral maxPreloadName = "kabi-max-preload";

namespace {
/// Builds the operand for one source of a boundary value.
struct OperandBuilder {
  Value operator()(const BoundaryValue::Whole &whole) {
    return ArgOp::create(builder, loc, type, whole.argument);
  }
  Value operator()(const BoundaryValue::Field &field) {
    return ReadOp::create(builder, loc, type, field.argument, field.offset);
  }
  Value operator()(const BoundaryValue::Address &address) {
    Value span = createSpan(address.argument, address.begin, address.end);
    return castToType(
        offsetPointer(builder, loc, span, address.position - address.begin));
  }
  Value operator()(const BoundaryValue::Copy &copy) {
    uint32_t size = copy.end - copy.begin;
    Value object = LLVM::AllocaOp::create(
        builder, loc, builder.getType<LLVM::LLVMPointerType>(PrivateSpace),
        LLVM::LLVMArrayType::get(builder.getI8Type(), size),
        createInteger(builder, loc, 32, 1), copy.align);
    Value span = createSpan(copy.argument, copy.begin, copy.end);
    LLVM::MemcpyOp::create(builder, loc, object, span,
                           createInteger(builder, loc, 64, size), false);
    return castToType(object);
  }
  Value operator()(const BoundaryValue::ImplicitPieces &pieces) {
    return readImplicitPieces(builder, loc, pieces, type);
  }

  Value createSpan(unsigned argument, uint32_t begin, uint32_t end) {
    return SpanOp::create(builder, loc,
                          builder.getType<LLVM::LLVMPointerType>(ConstantSpace),
                          argument, begin, end);
  }
  Value castToType(Value pointer) {
    return castPointer(builder, loc, pointer,
                       cast<LLVM::LLVMPointerType>(type).getAddressSpace());
  }

  OpBuilder &builder;
  Location loc;
  Type type;
};
} // namespace

static Value buildOperand(OpBuilder &builder, Location loc,
                          const BoundaryValue &value, Type type) {
  Value operand = std::visit(OperandBuilder{builder, loc, type}, value.source);
  if (value.extension)
    return resizeInteger(builder, loc, operand, 32, *value.extension);
  if (!value.demanded)
    return operand;
  if (value.demanded->isZero())
    return createInteger(builder, loc, value.demanded->getBitWidth(), 0);
  // The mask tells splitting which bytes matter.
  unsigned width = value.demanded->getBitWidth();
  APInt mask = APInt::getBitsSet(
      width, llvm::alignDown(value.demanded->countr_zero(), 8),
      std::min<unsigned>(llvm::alignTo(value.demanded->getActiveBits(), 8),
                         width));
  return LLVM::AndOp::create(
      builder, loc, operand,
      LLVM::ConstantOp::create(builder, loc, type, mask));
}

static DictionaryAttr getParameterFacts(Builder &builder,
                                        const BoundaryValue &value) {
  const auto *address = std::get_if<BoundaryValue::Address>(&value.source);
  NamedAttrList facts;
  if (address ? !address->escapes
              : std::holds_alternative<BoundaryValue::Copy>(value.source)) {
    facts.set(LLVM::LLVMDialect::getNoCaptureAttrName(), builder.getUnitAttr());
    facts.set(LLVM::LLVMDialect::getReadonlyAttrName(), builder.getUnitAttr());
  }
  return facts.getDictionary(builder.getContext());
}

static bool loadsFlatPointers(llvm::Function &body) {
  llvm::Type *flat = llvm::PointerType::get(body.getContext(), FlatSpace);
  return llvm::any_of(llvm::instructions(body),
                      [&](llvm::Instruction &instruction) {
                        return isa<llvm::LoadInst>(instruction) &&
                               instruction.getType() == flat;
                      });
}

/// Carries over what the rewrites must know; the rest stays with the body.
static void raiseAttributes(const llvm::Function &source, KernelOp kernel) {
  Builder builder(kernel);
  kernel->setAttr(
      ROCDL::ROCDLDialect::getUniformWorkGroupSizeAttrName(),
      builder.getBoolAttr(
          source.getFnAttribute("uniform-work-group-size").getValueAsString() ==
          "true"));
  SmallVector<Attribute> entries;
  for (StringRef name : {implicitBytesName, kernelAbiName})
    if (llvm::Attribute entry = source.getFnAttribute(name); entry.isValid())
      entries.push_back(
          builder.getStrArrayAttr({name, entry.getValueAsString()}));
  if (!entries.empty())
    kernel->setAttr(passthroughName, builder.getArrayAttr(entries));
  if (source.hasFnAttribute(maxPreloadName))
    kernel.setMaxPreload(std::min<uint64_t>(
        source.getFnAttributeAsParsedInteger(maxPreloadName), INT32_MAX));
}

FailureOr<RaisedKernel> kabi::raiseKernel(llvm::Function &source,
                                          StringRef bodyName,
                                          StringRef bitcodeName,
                                          TypeImporter &types, Location loc) {
  FailureOr<SmallVector<Attribute>> signature =
      importSignature(source, types, loc);
  if (failed(signature))
    return failure();
  OpBuilder builder(loc.getContext());
  RaisedKernel raised;
  raised.kernel = KernelOp::create(builder, loc, source.getName(), *signature);
  raiseAttributes(source, *raised.kernel);
  if (failed(raised.kernel->verify()))
    return failure();

  SmallVector<BoundaryValue> boundary = findBoundary(source);
  findIntegerDemands(source, boundary);
  builder.setInsertionPointToEnd(&raised.kernel->front());
  SmallVector<Value> operands;
  SmallVector<DictionaryAttr> facts;
  for (const BoundaryValue &value : boundary) {
    operands.push_back(buildOperand(builder, loc, value,
                                    types.import(value.standIn->getType())));
    facts.push_back(getParameterFacts(builder, value));
  }
  llvm::Function &body = extractBody(source, boundary);
  body.setName(bodyName);

  OpBuilder detached(loc.getContext());
  raised.body = LLVM::LLVMFuncOp::create(
      detached, loc, body.getName(),
      LLVM::LLVMFunctionType::get(
          builder.getType<LLVM::LLVMVoidType>(),
          llvm::to_vector(ValueRange(operands).getTypes())));
  raised.body->setAllArgAttrs(facts);
  KABIDialect &dialect = getKABIDialect(*raised.body);
  dialect.getDefinedInAttrHelper().setAttr(
      *raised.body, FlatSymbolRefAttr::get(loc.getContext(), bitcodeName));
  dialect.getUsesAttrHelper().setAttr(
      *raised.body, builder.getAttr<UsesAttr>(
                        UseSummarizer(*body.getParent()).summarize(body)));

  auto call = LLVM::CallOp::create(builder, loc, *raised.body, operands);
  if (loadsFlatPointers(body))
    dialect.getGlobalRootsAttrHelper().setAttr(
        call, builder.getDenseI32ArrayAttr({}));
  ReturnOp::create(builder, loc);
  return raised;
}
