//===- Values.cpp - Instructions, and the stores of their results ---------===//

#include "Writer.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace kabi::property;

Type Writer::getPointer(unsigned space) {
  return builder.getType<LLVM::LLVMPointerType>(space);
}

Value Writer::getConstant(Type type, const APInt &bits) {
  return create<LLVM::ConstantOp>(type, bits);
}

Value Writer::getConstant(unsigned width, int64_t value) {
  return getConstant(builder.getIntegerType(width),
                     APInt(64, value).sextOrTrunc(width));
}

Value Writer::advance(Value pointer, int64_t bytes) {
  return create<LLVM::GEPOp>(pointer.getType(), builder.getI8Type(), pointer,
                             getConstant(64, bytes),
                             random.oneIn(3) ? LLVM::GEPNoWrapFlags::none
                                             : LLVM::GEPNoWrapFlags::inbounds);
}

Value Writer::castTo(Value pointer, unsigned space) {
  if (pointer.getType() == getPointer(space))
    return pointer;
  return create<LLVM::AddrSpaceCastOp>(getPointer(space), pointer);
}

Value Writer::callIntrinsic(Type type, const Twine &name) {
  return create<LLVM::CallIntrinsicOp>(
             type, builder.getStringAttr("llvm.amdgcn." + name), ValueRange())
      .getResult(0);
}

Value Writer::allocate(Type type, uint64_t align) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(&body.front());
  return create<LLVM::AllocaOp>(getPointer(Stack), type, getConstant(32, 1),
                                align);
}

Block *Writer::addBlock(TypeRange types) {
  Block &block = body.emplaceBlock();
  for (Type type : types)
    block.addArgument(type, builder.getLoc());
  return &block;
}

Value Writer::callFunction(const Twine &name, ValueRange operands,
                           function_ref<Value(ValueRange)> writeBody) {
  // A body that is not written must draw as much as one that is.
  Random saved = random;
  auto function = module.lookupSymbol<LLVM::LLVMFuncOp>(name.str());
  if (!function) {
    OpBuilder::InsertionGuard guard(builder);
    auto types = llvm::to_vector(operands.getTypes());
    Region region;
    Block *entry = builder.createBlock(
        &region, {}, types,
        SmallVector<Location>(types.size(), builder.getLoc()));
    Value result = writeBody(entry->getArguments());
    create<LLVM::ReturnOp>(result);
    builder.setInsertionPointToStart(module.getBody());
    function = create<LLVM::LLVMFuncOp>(
        name.str(), LLVM::LLVMFunctionType::get(result.getType(), types),
        LLVM::Linkage::Internal);
    function.setNoInline(true);
    function.getBody().takeBody(region);
  }
  random = saved;
  return create<LLVM::CallOp>(function, operands).getResult();
}

Traced Writer::toInteger(const Traced &traced) {
  Value value = traced.value;
  Type type = value.getType(), element = getElementTypeOrSelf(type);
  Type integer = builder.getIntegerType(getWidth(type));
  if (type.isIndex())
    return {create<arith::IndexCastOp>(integer, value), traced.bits};
  if (isa<LLVM::LLVMPointerType>(element)) {
    Type address = builder.getIntegerType(getWidth(element));
    auto vector = dyn_cast<VectorType>(type);
    value = create<LLVM::PtrToIntOp>(vector ? vector.clone(address) : address,
                                     value);
  }
  if (value.getType() != integer)
    value = create<LLVM::BitcastOp>(integer, value);
  return {value, traced.bits};
}

Traced Writer::resize(const Traced &traced, unsigned width, bool isSigned) {
  unsigned old = getWidth(traced.value.getType());
  Type type = builder.getIntegerType(width);
  Value value = width == old  ? traced.value
                : width < old ? Value(create<LLVM::TruncOp>(type, traced.value))
                : isSigned    ? Value(create<LLVM::SExtOp>(type, traced.value))
                              : Value(create<LLVM::ZExtOp>(type, traced.value));
  return {value, perCase([&](unsigned c) {
            return isSigned ? traced.bits[c].sextOrTrunc(width)
                            : traced.bits[c].zextOrTrunc(width);
          })};
}

/// Returns an i32 or i64 below `count`, of which the compiler knows more or
/// less.
Traced Writer::pickIndex(uint64_t count) {
  Type type = builder.getIntegerType(random.pick({32, 32, 64}));
  if (random.oneIn(3)) {
    auto draw = [&](unsigned) {
      return random.oneIn(3) ? count - 1 : random.below(count);
    };
    if (count <= 256 && random.oneIn(3))
      return resize(addControl(builder.getI8Type(), draw), getWidth(type),
                    false);
    return addControl(type, draw);
  }

  Traced raw;
  if (isGuarded && random.oneIn(2))
    raw = {
        callIntrinsic(builder.getI32Type(), "workitem.id.x"),
        perCase([&](unsigned c) { return APInt(32, cases[c].workItemId[0]); })};
  else
    raw = addControl(type, [&](unsigned) { return random.below(2 * count); });
  unsigned width = getWidth(raw.value.getType());
  bool isMasked = random.oneIn(2);
  APInt bound(width, count - 1);
  Value limit = getConstant(width, count - 1);
  return {isMasked ? Value(create<LLVM::AndOp>(raw.value, limit))
                   : Value(create<LLVM::UMinOp>(raw.value, limit)),
          perCase([&](unsigned c) {
            return isMasked ? raw.bits[c] & bound
                            : llvm::APIntOps::umin(raw.bits[c], bound);
          })};
}

Traced Writer::pickCondition() {
  if (random.oneIn(2))
    return addControl(builder.getI1Type(),
                      [&](unsigned) { return random.below(2); });
  Traced choice = pickIndex(2);
  return {
      create<LLVM::ICmpOp>(LLVM::ICmpPredicate::ne, choice.value,
                           getConstant(getWidth(choice.value.getType()), 0)),
      perCase([&](unsigned c) { return choice.bits[c].trunc(1); })};
}

/// Adds bytes to the buffer, and returns their offset in it.
uint64_t Writer::reserveOutput(uint64_t size) {
  uint64_t offset = cases.front().before.size();
  for (Case &each : cases)
    for (Bytes *bytes : {&each.before, &each.after})
      bytes->resize(llvm::alignTo(offset + size, 4), 0xee);
  return offset;
}

void Writer::store(const Traced &traced) {
  uint64_t offset = reserveOutput(getWidth(traced.value.getType()) / 8);
  create<LLVM::StoreOp>(traced.value, advance(output, offset - outputOffset),
                        /*alignment=*/4);
  for (auto [each, bits] : llvm::zip_equal(cases, traced.bits))
    writeBits(each.after, offset, bits);
}

void Writer::observe(Traced traced) {
  auto update = [&](Value value, function_ref<APInt(const APInt &)> compute) {
    traced = {value,
              perCase([&](unsigned c) { return compute(traced.bits[c]); })};
  };
  if (auto vector = dyn_cast<VectorType>(traced.value.getType());
      vector && random.oneIn(2)) {
    unsigned lane = random.below(vector.getNumElements());
    unsigned width = getWidth(vector.getElementType());
    update(create<LLVM::ExtractElementOp>(traced.value, getConstant(32, lane)),
           [&](const APInt &bits) {
             return bits.extractBits(width, lane * width);
           });
  }
  Type type = traced.value.getType();
  unsigned width = getWidth(type);
  if (width % 8 == 0 && !type.isIndex() && random.oneIn(3))
    return store(traced);

  traced = toInteger(traced);
  type = traced.value.getType();
  if (random.oneIn(4)) {
    unsigned shift = random.below(width) & (random.oneIn(2) ? ~7u : ~0u);
    Value amount = getConstant(width, shift);
    if (random.oneIn(2))
      update(create<LLVM::LShrOp>(traced.value, amount),
             [&](const APInt &bits) { return bits.lshr(shift); });
    else if (random.oneIn(2))
      update(create<LLVM::AShrOp>(traced.value, amount),
             [&](const APInt &bits) { return bits.ashr(shift); });
    else
      update(create<LLVM::ShlOp>(traced.value, amount),
             [&](const APInt &bits) { return bits.shl(shift); });
  }
  if (random.oneIn(5)) {
    unsigned grain = random.pick({1, 8, 32});
    unsigned low = llvm::alignDown(random.below(width), grain);
    unsigned high = llvm::alignTo(random.between(low + 1, width), grain);
    APInt mask = APInt::getBitsSet(width, low, std::min(high, width));
    if (random.oneIn(2))
      update(create<LLVM::AndOp>(traced.value, getConstant(type, mask)),
             [&](const APInt &bits) { return bits & mask; });
    else
      update(create<LLVM::OrOp>(traced.value, getConstant(type, mask)),
             [&](const APInt &bits) { return bits | mask; });
  }
  if (random.oneIn(5))
    traced =
        resize(traced, std::min(width, random.pick({1u, 8u, 16u, 32u})), false);
  unsigned unit = random.pick({32, 32, 64});
  store(resize(traced, llvm::alignTo(getWidth(traced.value.getType()), unit),
               /*isSigned=*/random.oneIn(2)));
}
