//===- ProbePointers.cpp - Ways to reach memory through arguments ---------===//

#include "Writer.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace kabi::property;

/// Loads a slot of the table, at or after the one that `pointer` points to.
Traced Writer::followPointer(const Traced &pointer, Type type) {
  Traced step = pickIndex(random.oneIn(2) ? 1 : maxTableStep + 1);
  Value slot = create<LLVM::GEPOp>(
      pointer.value.getType(), builder.getI64Type(), pointer.value, step.value,
      random.oneIn(2) ? LLVM::GEPNoWrapFlags::none
                      : LLVM::GEPNoWrapFlags::inbounds);
  return {create<LLVM::LoadOp>(type, slot, 8), perCase([&](unsigned c) {
            return readBits(cases[c].before,
                            pointer[c] - recipe.address + 8 * step[c], 64);
          })};
}

void Writer::probeLoadedPointer() {
  Argument &argument = pickArgument(
      [](Argument &argument) { return !argument.livePointers.empty(); },
      [&]() -> Argument & {
        while (
            addArgument(getPointer(Flat), Passing::Value).livePointers.empty())
          continue;
        return arguments.back();
      });
  SmallVector<Leaf, 0> leaves = getLeaves(argument.type);
  llvm::erase_if(leaves, [&](const Leaf &leaf) {
    return !argument.livePointers.count(leaf.offset);
  });
  Traced pointer = readLeaf(argument, random.pickFrom(leaves), false);
  for (unsigned depth = random.below(4); depth; --depth)
    pointer =
        followPointer(pointer, getPointer(random.pick({Flat, Flat, Global})));
  observe(followPointer(pointer, builder.getI64Type()));
}

/// Leaves an LDS or scratch address in a slot, and loads through a slot that
/// may be the same one.
void Writer::probeParkedAddress() {
  if (!isGuarded)
    return probeLoadedPointer();
  Type i64 = builder.getI64Type(), flat = getPointer(Flat);
  reserveOutput(cases.front().before.size() % 8);
  uint64_t offset = reserveOutput(16);
  for (Case &each : cases)
    for (uint64_t at : {offset, offset + 8})
      for (Bytes *bytes : {&each.before, &each.after})
        writeBits(*bytes, at, APInt(64, recipe.address + dataOffset));
  Value slots = addPointerArgument(offset);
  auto getSlot = [&](Value index) -> Value {
    return create<LLVM::GEPOp>(slots.getType(), flat, slots, index,
                               LLVM::GEPNoWrapFlags::inbounds);
  };

  Value local;
  if (random.oneIn(2)) {
    local = allocate(i64, 8);
  } else {
    auto tile = module.lookupSymbol<LLVM::GlobalOp>("tile");
    if (!tile) {
      auto atStart = OpBuilder::atBlockBegin(module.getBody());
      tile =
          LLVM::GlobalOp::create(atStart, builder.getLoc(), i64, false,
                                 LLVM::Linkage::Internal, "tile", Attribute(),
                                 /*alignment=*/8, Lds);
    }
    local = create<LLVM::AddressOfOp>(tile);
  }
  Traced secret = addControl(i64, [&](unsigned) { return random.next(); });
  create<LLVM::StoreOp>(secret.value, local, 8);

  Traced put = pickIndex(2), get = pickIndex(2);
  Value target = getSlot(put.value), parked = castTo(local, Flat);
  if (random.oneIn(3))
    callFunction("park", {castTo(target, Flat), parked},
                 [&](ValueRange parameters) {
                   create<LLVM::StoreOp>(parameters[1], parameters[0], 8);
                   return getConstant(32, 0);
                 });
  else
    create<LLVM::StoreOp>(
        random.oneIn(3) ? create<LLVM::PtrToIntOp>(i64, parked) : parked,
        target, 8);
  Value found = create<LLVM::LoadOp>(flat, getSlot(get.value), 8);
  observe({create<LLVM::LoadOp>(i64, found, 8), perCase([&](unsigned c) {
             return put[c] == get[c]
                        ? secret.bits[c]
                        : readBits(cases[c].before, dataOffset, 64);
           })});
  // Where the variable lies is up to the compiler, so no trace of it may stay.
  create<LLVM::StoreOp>(getConstant(64, recipe.address + dataOffset), target,
                        8);
}

void Writer::probeMemRef() {
  if (recipe.frontEnd != FrontEnd::GpuFunc &&
      recipe.frontEnd != FrontEnd::Dialect)
    return probeLeaf();
  constexpr int64_t dynamic = ShapedType::kDynamic;
  auto pickKnown = [&](uint64_t low, uint64_t high) -> int64_t {
    return random.oneIn(2) ? dynamic : random.between(low, high);
  };
  unsigned rank = random.below(4);
  bool isStrided = random.oneIn(2);
  SmallVector<int64_t> shape, strides;
  for (unsigned d = 0; d < rank; ++d) {
    shape.push_back(pickKnown(2, 3));
    strides.push_back(pickKnown(1, 8));
  }
  int64_t offset = isStrided ? pickKnown(0, 8) : 0;
  Type element = builder.getIntegerType(random.pick({8, 32, 64}));
  auto type = MemRefType::get(
      shape, element,
      isStrided ? builder.getAttr<StridedLayoutAttr>(offset, strides)
                : MemRefLayoutAttrInterface(),
      random.pick<Attribute>(
          {Attribute(), builder.getI64IntegerAttr(Global),
           builder.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Global)}));

  // The outermost size, and its stride if it is not stepped by, can be huge.
  bool isFirstRowOnly = random.oneIn(2);
  uint64_t huge = 1ull << (recipe.indexBits == 64 ? 40 : 30);
  auto descriptors = perCase([&](unsigned) {
    auto settle = [&](int64_t known, uint64_t low, uint64_t high) -> uint64_t {
      return known == dynamic ? random.between(low, high) : known;
    };
    SmallVector<uint64_t> fields(3 + 2 * rank);
    fields[0] = recipe.address;
    fields[1] = recipe.address + dataOffset + 8 * random.below(4);
    fields[2] = settle(offset, 0, 8);
    uint64_t dense = 1;
    for (unsigned d = rank; d--;) {
      fields[3 + d] = settle(shape[d], 2, d ? 3 : huge);
      fields[3 + rank + d] =
          isStrided ? settle(strides[d], 1, !d && isFirstRowOnly ? huge : 8)
                    : dense;
      dense *= fields[3 + d];
    }
    return fields;
  });
  Argument &argument = addArgument(type, Passing::Value);
  for (auto [bytes, fields] : llvm::zip_equal(argument.bytes, descriptors)) {
    bytes.resize(8 * fields.size());
    for (auto [i, field] : llvm::enumerate(fields))
      writeBits(bytes, 8 * i, APInt(64, field));
  }

  auto metadata = create<memref::ExtractStridedMetadataOp>(argument.handle);
  for (unsigned count = random.below(3); count; --count) {
    unsigned field = random.between(2, 2 + 2 * rank);
    Value value = metadata->getResult(field - 1);
    if (field >= 3 && field < 3 + rank && random.oneIn(2))
      value = create<memref::DimOp>(argument.handle, field - 3);
    observe({value, perCase([&](unsigned c) {
               return APInt(64, descriptors[c][field]);
             })});
  }
  SmallVector<Traced, 3> subscripts;
  SmallVector<Value> indices;
  for (unsigned d = 0; d < rank; ++d) {
    subscripts.push_back(addControl(builder.getIndexType(), [&](unsigned) {
      return !d && isFirstRowOnly ? 0 : random.below(2);
    }));
    indices.push_back(subscripts.back().value);
  }
  observe({create<memref::LoadOp>(argument.handle, indices),
           perCase([&](unsigned c) {
             ArrayRef<uint64_t> fields = descriptors[c];
             uint64_t position = fields[2];
             for (unsigned d = 0; d < rank; ++d)
               position += subscripts[d][c] * fields[3 + rank + d];
             return readBits(cases[c].before,
                             fields[1] - recipe.address +
                                 position * getSize(element),
                             getWidth(element));
           })});
}
