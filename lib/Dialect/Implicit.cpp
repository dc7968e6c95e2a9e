//===- Implicit.cpp - Where implicit arguments live -----------------------===//

#include "kabi/Dialect/Implicit.h"

#include "kabi/Runtime/Plan.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"

using namespace mlir;
using namespace kabi;

#define KABI_HIDDEN_FIELD(enumerator, name, size, v5, v4)                      \
  static_assert(unsigned(Implicit::enumerator) ==                              \
                unsigned(plan::HiddenField::enumerator));
#include "kabi/Runtime/HiddenFields.def"

namespace {
struct Place {
  unsigned size;
  int v5Offset;
  int v4Offset = v5Offset;
};
} // namespace

/// The hidden fields, then the sizes in the packet.
static constexpr Place places[] = {
#define KABI_HIDDEN_FIELD(enumerator, name, size, v5, v4) {size, v5, v4},
#include "kabi/Runtime/HiddenFields.def"
    {2, WorkgroupSizeOffset},     {2, WorkgroupSizeOffset + 2},
    {2, WorkgroupSizeOffset + 4}, {4, GridSizeOffset},
    {4, GridSizeOffset + 4},      {4, GridSizeOffset + 8}};
static_assert(std::size(places) == unsigned(Implicit::GridSizeZ) + 1);

static constexpr std::pair<Implicit, StringLiteral> intrinsics[] = {
    {Implicit::DispatchId, "llvm.amdgcn.dispatch.id"},
    {Implicit::DispatchPtr, "llvm.amdgcn.dispatch.ptr"},
    {Implicit::BlockPtr, "llvm.amdgcn.implicitarg.ptr"},
    {Implicit::SegmentPtr, "llvm.amdgcn.kernarg.segment.ptr"}};

SmallVector<Implicit> kabi::getHiddenFields(Uses uses) {
  SmallVector<Implicit> fields;
  for (unsigned i = 0; i < numHiddenFields; ++i)
    if (hasAny(uses, toUses(Implicit(i))))
      fields.push_back(Implicit(i));
  return fields;
}

unsigned kabi::getImplicitSize(Implicit field) {
  return unsigned(field) < std::size(places) ? places[unsigned(field)].size : 8;
}

Type kabi::getImplicitType(MLIRContext *context, Implicit field) {
  unsigned size = getImplicitSize(field);
  if (field >= Implicit::DispatchPtr)
    return LLVM::LLVMPointerType::get(context, ConstantSpace);
  if (isHiddenField(field) && field > Implicit::GlobalOffsetZ && size == 8)
    return LLVM::LLVMPointerType::get(context, GlobalSpace);
  return IntegerType::get(context, 8 * size);
}

std::optional<unsigned> kabi::getStockOffset(Implicit field,
                                             unsigned codeObjectVersion) {
  if (unsigned(field) >= std::size(places))
    return std::nullopt;
  const Place &place = places[unsigned(field)];
  int offset = codeObjectVersion < 5 ? place.v4Offset : place.v5Offset;
  return offset < 0 ? std::nullopt : std::optional<unsigned>(offset);
}

std::optional<StringRef> kabi::getIntrinsicName(Implicit field) {
  for (const auto &[candidate, name] : intrinsics)
    if (candidate == field)
      return name;
  return std::nullopt;
}

std::optional<Implicit> kabi::getImplicitOfIntrinsic(StringRef name) {
  for (const auto &[field, candidate] : intrinsics)
    if (candidate == name)
      return field;
  return std::nullopt;
}

SmallVector<ImplicitPiece, 2> kabi::getImplicitPieces(Implicit base,
                                                      int64_t offset,
                                                      uint64_t size,
                                                      BlockFormat format) {
  auto isCandidate = [&](Implicit field) {
    if (field == Implicit::PrintfBuffer && format.codeObjectVersion < 5 &&
        !format.hasPrintfFormats)
      return false;
    return base == Implicit::BlockPtr
               ? isHiddenField(field)
               : base == Implicit::DispatchPtr && isPacketField(field);
  };
  auto findPiece = [&]() -> std::optional<ImplicitPiece> {
    for (unsigned i = 0; i < std::size(places); ++i) {
      std::optional<unsigned> begin =
          getStockOffset(Implicit(i), format.codeObjectVersion);
      if (!begin || !isCandidate(Implicit(i)) || offset < *begin ||
          offset >= *begin + places[i].size)
        continue;
      unsigned skipped = offset - *begin;
      return ImplicitPiece{
          Implicit(i), skipped,
          unsigned(std::min<uint64_t>(size, places[i].size - skipped))};
    }
    return std::nullopt;
  };

  SmallVector<ImplicitPiece, 2> pieces;
  while (size) {
    std::optional<ImplicitPiece> piece = findPiece();
    if (!piece)
      return {};
    pieces.push_back(*piece);
    offset += piece->size;
    size -= piece->size;
  }
  return pieces;
}

Uses kabi::getUsesOfBytes(Implicit base, const llvm::ConstantRange &offsets,
                          BlockFormat format) {
  auto mayRead = [&](int64_t begin, int64_t end) {
    return !offsets
                .intersectWith({APInt(64, begin, /*isSigned=*/true),
                                APInt(64, end, /*isSigned=*/true)})
                .isEmptySet();
  };
  bool isBlock = base == Implicit::BlockPtr;
  Uses uses = isBlock ? Uses::StockBlock : Uses::DispatchPtr;
  // The arguments lie before the block, and the packet holds their address.
  if (isBlock ? mayRead(INT64_MIN, 0)
              : mayRead(KernargAddressOffset, KernargAddressOffset + 8))
    uses |= Uses::SegmentPtr;

  int64_t size = getStockBlockSize(Driver::Hsa, format.codeObjectVersion, {});
  if (mayRead(size, INT64_MAX))
    return uses | toUses(base);
  for (int64_t offset = 0; offset < size; ++offset)
    if (mayRead(offset, offset + 1))
      for (ImplicitPiece piece : getImplicitPieces(base, offset, 1, format))
        uses |= toUses(piece.field);
  return uses;
}

uint32_t kabi::getStockBlockSize(Driver driver, unsigned codeObjectVersion,
                                 std::optional<uint32_t> requested) {
  if (driver == Driver::Mesa)
    return 16;
  return requested.value_or(codeObjectVersion < 5 ? 56 : 256);
}

uint64_t kabi::getStockSegmentSize(uint64_t explicitBytes, uint32_t blockBytes,
                                   Driver driver) {
  unsigned blockAlign = blockBytes && driver == Driver::Hsa ? 8 : 4;
  return llvm::alignTo(llvm::alignTo(explicitBytes, blockAlign) + blockBytes,
                       4);
}
