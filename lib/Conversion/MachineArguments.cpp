//===- MachineArguments.cpp - A layout as LLVM arguments ------------------===//

#include "MachineArguments.h"

#include "kabi/Dialect/Builders.h"
#include "kabi/Dialect/TypeLayout.h"
#include "kabi/Transforms/Analysis/PointerUses.h"
#include "kabi/Transforms/Layout/Layout.h"
#include "kabi/Transforms/Layout/LoadPlan.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace kabi;
using LLVM::LLVMDialect;

/// The backend takes the segment to be aligned at least this much.
static constexpr unsigned segmentAlignment = 16;

/// Returns what the signature says of the pointer that `read` yields.
static NamedAttrList getPointerFacts(ReadOp read) {
  ArgumentAttr source = read.getSource();
  NamedAttrList facts;
  if (!read.hasSourceAttrs())
    return facts;
  for (StringRef name :
       {LLVMDialect::getAlignAttrName(), LLVMDialect::getNoAliasAttrName(),
        LLVMDialect::getDereferenceableAttrName(),
        LLVMDialect::getDereferenceableOrNullAttrName(),
        LLVMDialect::getNoCaptureAttrName(), LLVMDialect::getNonNullAttrName(),
        LLVMDialect::getNoUndefAttrName(), LLVMDialect::getReadnoneAttrName(),
        LLVMDialect::getReadonlyAttrName(),
        LLVMDialect::getWriteOnlyAttrName()})
    if (Attribute fact = source.lookup(name))
      facts.append(name, fact);
  return facts;
}

/// Whether a pointer is worth a load of its own, to keep what is known of it.
/// The backend also spares LDS only if it sees an LDS pointer argument.
static bool needsOwnArgument(ReadOp read, const NamedAttrList &facts) {
  return facts.get(LLVMDialect::getNoAliasAttrName()) ||
         facts.get(LLVMDialect::getAlignAttrName()) ||
         facts.get(LLVMDialect::getDereferenceableAttrName()) ||
         getAddressSpace(read) == LocalSpace;
}

MachineArguments::MachineArguments(KernelOp kernel,
                                   ArrayRef<PlacedAccess> accesses,
                                   OpBuilder &builder)
    : kernel(kernel), layout(kernel.getLayoutAttr()), builder(builder),
      windowBytes(4 * layout.getPreloadDwords()) {
  builder.setInsertionPointToStart(&kernel.front());
  chooseTypedArguments(accesses);
  addArguments();
  loadDwords(accesses);
}

void MachineArguments::chooseTypedArguments(ArrayRef<PlacedAccess> accesses) {
  for (const PlacedAccess &access : accesses) {
    Type type = access.op->getResult(0).getType();
    uint32_t offset = access.getSegmentOffset(), end = offset + access.size;
    bool isPointer = isa<LLVM::LLVMPointerType>(type);
    if (access.isSpan() ||
        (access.size != 8 && (access.size != 4 || !isPointer)) ||
        offset % access.size || (offset < windowBytes && end > windowBytes))
      continue;
    auto read = dyn_cast<ReadOp>(access.op);
    NamedAttrList facts;
    if (read && isPointer)
      facts = getPointerFacts(read);
    if (offset >= windowBytes &&
        !(read && isPointer && needsOwnArgument(read, facts)))
      continue;

    auto next = typed.lower_bound(offset);
    bool overlaps =
        (next != typed.end() && next->first < end) ||
        (next != typed.begin() &&
         std::prev(next)->first + std::prev(next)->second.size > offset);
    if (!overlaps)
      typed[offset] = {
          isPointer ? type : builder.getI64Type(), access.size, facts, {}};
  }
}

Value MachineArguments::addArgument(Type type,
                                    ArrayRef<NamedAttribute> attributes) {
  attrs.push_back(builder.getDictionaryAttr(attributes));
  return kernel.front().addArgument(type, kernel.getLoc());
}

void MachineArguments::addArguments() {
  NamedAttribute inReg = builder.getNamedAttr(LLVMDialect::getInRegAttrName(),
                                              builder.getUnitAttr());
  uint32_t position = 0;
  auto addFiller = [&](uint32_t size) {
    Type bytes = LLVM::LLVMArrayType::get(builder.getI8Type(), size);
    addArgument(builder.getType<LLVM::LLVMPointerType>(ConstantSpace),
                builder.getNamedAttr(LLVMDialect::getByRefAttrName(),
                                     TypeAttr::get(bytes)));
    position += size;
  };
  auto fillUpTo = [&](uint32_t end) {
    for (; position < std::min(end, windowBytes); position += 4)
      dwords[position / 4] = addArgument(builder.getI32Type(), inReg);
    if (position < end)
      addFiller(end - position);
  };

  for (auto &[offset, argument] : typed) {
    fillUpTo(offset);
    if (offset < windowBytes)
      argument.attrs.push_back(inReg);
    argument.value = addArgument(argument.type, argument.attrs.getAttrs());
    position += argument.size;
  }
  fillUpTo(layout.getBlock().value_or(layout.getSize()));
  // Once all arguments are preloaded, LLVM would go on into the block.
  if (layout.getBlock() && position == windowBytes)
    addFiller(0);
}

MachineArguments::Typed *MachineArguments::findTyped(uint32_t offset,
                                                     uint32_t size) {
  auto found = typed.find(offset);
  return found != typed.end() && found->second.size == size ? &found->second
                                                            : nullptr;
}

void MachineArguments::loadDwords(ArrayRef<PlacedAccess> accesses) {
  Location loc = kernel.getLoc();
  for (auto &[offset, argument] : typed) {
    Value bits = toBits(builder, loc, argument.value);
    for (unsigned part = 0; part < argument.size; part += 4)
      dwords[(offset + part) / 4] =
          fromBits(builder, loc, bits, part, builder.getI32Type());
  }

  SmallVector<uint32_t> needed, quads;
  bool needsSegment = false;
  for (const PlacedAccess &access : accesses) {
    needsSegment |= access.isSpan();
    uint32_t begin = access.getSegmentOffset();
    uint32_t end = access.isSpan() ? 0 : begin + access.getSegmentSize();
    for (uint32_t index = begin / 4; index < llvm::divideCeil(end, 4); ++index)
      if (!dwords.contains(index))
        needed.push_back(index);
    if (end > windowBytes)
      appendQuads(begin, end - begin, quads);
  }
  llvm::sort(quads);
  llvm::sort(needed);
  needed.erase(llvm::unique(needed), needed.end());
  if (needed.empty() && !needsSegment)
    return;

  auto call = LLVM::CallIntrinsicOp::create(
      builder, loc, builder.getType<LLVM::LLVMPointerType>(ConstantSpace),
      builder.getStringAttr(*getIntrinsicName(Implicit::SegmentPtr)), {});
  NamedAttrList facts;
  facts.append(LLVMDialect::getAlignAttrName(),
               builder.getI64IntegerAttr(segmentAlignment));
  if (layout.getSize())
    facts.append(LLVMDialect::getDereferenceableAttrName(),
                 builder.getI64IntegerAttr(layout.getSize()));
  call.setResAttrsAttr(
      builder.getArrayAttr(facts.getDictionary(builder.getContext())));
  segment = call.getResult(0);

  const uint32_t *next = needed.begin();
  // A load takes an aligned run of registers.
  uint32_t maxWidth = std::clamp(getSpareSgprs(kernel) / 2, 1U, 16U);
  for (SegmentLoad load :
       planLoads(needed, layout.getSize() / 4, quads, maxWidth).loads) {
    Type type = builder.getI32Type();
    if (load.numDwords > 1)
      type = VectorType::get(load.numDwords, type);
    uint32_t offset = 4 * load.firstDword;
    auto loaded =
        LLVM::LoadOp::create(builder, loc, type, getAddress(loc, offset),
                             llvm::MinAlign(segmentAlignment, offset));
    loaded.setInvariant(true);
    for (; next != needed.end() && *next < load.firstDword + load.numDwords;
         ++next)
      dwords[*next] =
          load.numDwords == 1
              ? loaded.getResult()
              : LLVM::ExtractElementOp::create(
                    builder, loc, loaded,
                    createInteger(builder, loc, 32, *next - load.firstDword));
  }
}

Value MachineArguments::getAddress(Location loc, uint32_t offset) {
  if (!offset)
    return segment;
  return LLVM::GEPOp::create(builder, loc, segment.getType(),
                             builder.getI8Type(), segment, LLVM::GEPArg(offset),
                             LLVM::GEPNoWrapFlags::inbounds |
                                 LLVM::GEPNoWrapFlags::nuw);
}

Value MachineArguments::joinDwords(Location loc, uint32_t first,
                                   uint32_t count) {
  Value bits = dwords.at(first);
  if (count == 1)
    return bits;

  // LLVM 22's InstCombine takes the wrong lanes for the second bitcast of a
  // slice that is not aligned within its vector. Where it makes such a slice
  // from integers itself, it folds the only bitcast at once.
  APInt lane;
  if (auto extract = bits.getDefiningOp<LLVM::ExtractElementOp>();
      extract && matchPattern(extract.getPosition(), m_ConstantInt(&lane)) &&
      lane.urem(count)) {
    unsigned width = 32 * count;
    bits = resizeInteger(builder, loc, bits, width);
    for (uint32_t i = 1; i < count; ++i) {
      Value part = resizeInteger(builder, loc, dwords.at(first + i), width);
      part = LLVM::ShlOp::create(builder, loc, part,
                                 createInteger(builder, loc, width, 32 * i));
      bits = LLVM::OrOp::create(builder, loc, bits, part);
    }
    return bits;
  }

  bits = LLVM::PoisonOp::create(builder, loc,
                                VectorType::get(count, builder.getI32Type()));
  for (uint32_t i = 0; i < count; ++i)
    bits =
        LLVM::InsertElementOp::create(builder, loc, bits, dwords.at(first + i),
                                      createInteger(builder, loc, 32, i));
  return LLVM::BitcastOp::create(builder, loc,
                                 builder.getIntegerType(32 * count), bits);
}

Value MachineArguments::readScalar(Location loc, uint32_t offset, Type type) {
  uint32_t size = getTypeLayout(type).getStoreSize();
  if (Typed *argument = findTyped(offset, size)) {
    if (argument->type == type)
      return argument->value;
    return fromBits(builder, loc, toBits(builder, loc, argument->value), 0,
                    type);
  }

  uint32_t first = offset / 4,
           count = llvm::divideCeil(offset + size, 4) - first;
  return fromBits(builder, loc, joinDwords(loc, first, count), offset % 4,
                  type);
}

Value MachineArguments::read(Location loc, uint32_t offset, Type type) {
  if (!getTypeLayout(type).size)
    return LLVM::ZeroOp::create(builder, loc, type);

  auto pointer = dyn_cast<LLVM::LLVMPointerType>(type);
  if (pointer && pointer.getAddressSpace() == BufferPointerSpace) {
    Type resourceType =
        builder.getType<LLVM::LLVMPointerType>(BufferResourceSpace);
    Value resource = readScalar(loc, offset, resourceType);
    Value step = readScalar(loc, offset + getTypeLayout(resourceType).size,
                            builder.getI32Type());
    return LLVM::GEPOp::create(
        builder, loc, type, builder.getI8Type(),
        castPointer(builder, loc, resource, BufferPointerSpace), step);
  }

  uint64_t numMembers = getNumMembers(type);
  if (!numMembers)
    return readScalar(loc, offset, type);
  Value aggregate = LLVM::PoisonOp::create(builder, loc, type);
  for (uint64_t i = 0; i < numMembers; ++i) {
    Member member = getMember(type, i);
    aggregate = LLVM::InsertValueOp::create(
        builder, loc, aggregate, read(loc, offset + member.offset, member.type),
        i);
  }
  return aggregate;
}
