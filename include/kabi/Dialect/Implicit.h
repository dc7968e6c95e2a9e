//===- Implicit.h - Where implicit arguments live ---------------*- C++ -*-===//

#ifndef KABI_DIALECT_IMPLICIT_H
#define KABI_DIALECT_IMPLICIT_H

#include "kabi/Dialect/KABIDialect.h"
#include "llvm/IR/ConstantRange.h"

namespace kabi {

inline constexpr unsigned numHiddenFields = unsigned(Implicit::QueuePtr) + 1;

/// Whether the runtime writes `field` into the kernarg segment.
constexpr bool isHiddenField(Implicit field) {
  return unsigned(field) < numHiddenFields;
}

/// Whether `field` is one of the sizes in the dispatch packet.
constexpr bool isPacketField(Implicit field) {
  return field >= Implicit::WorkgroupSizeX && field <= Implicit::GridSizeZ;
}

/// Offsets in hsa_kernel_dispatch_packet_t. Each size has three dimensions.
enum PacketOffset : int {
  SetupOffset = 2,
  WorkgroupSizeOffset = 4,
  GridSizeOffset = 12,
  GroupSegmentSizeOffset = 28,
  KernargAddressOffset = 40,
};

/// Returns the field for dimension 0, 1 or 2, given the one for x.
constexpr Implicit inDimension(Implicit x, unsigned dimension) {
  return Implicit(unsigned(x) + dimension);
}

constexpr Uses toUses(Implicit field) {
  return Uses(uint64_t(1) << unsigned(field));
}

constexpr bool hasAny(Uses uses, Uses wanted) {
  return (uint64_t(uses) & uint64_t(wanted)) != 0;
}

/// The uses that keep the implicit block as stock code has it.
inline constexpr Uses stockBlockUses = Uses::BlockPtr | Uses::StockBlock;

/// Returns the hidden fields among `uses`, in the order of the stock block.
llvm::SmallVector<Implicit> getHiddenFields(Uses uses);

/// Returns the size in bytes, which is also the alignment.
unsigned getImplicitSize(Implicit field);
mlir::Type getImplicitType(mlir::MLIRContext *context, Implicit field);

/// Returns the offset of a hidden field in the stock block, if that version has
/// the field, or of a packet field in the packet.
std::optional<unsigned> getStockOffset(Implicit field,
                                       unsigned codeObjectVersion);

/// Returns the intrinsic that yields `field`, if it comes in a register.
std::optional<llvm::StringRef> getIntrinsicName(Implicit field);
std::optional<Implicit> getImplicitOfIntrinsic(llvm::StringRef name);

/// The part of a load that falls into one field.
struct ImplicitPiece {
  Implicit field;
  unsigned offsetInField;
  unsigned size;
};

/// What decides which field lies at an offset of the stock block.
struct BlockFormat {
  unsigned codeObjectVersion;
  /// On v4 the printf buffer takes the place of the hostcall buffer.
  bool hasPrintfFormats = false;
};

/// Returns the fields that make up `size` bytes at `offset` from `base`, which
/// is `block_ptr` or `dispatch_ptr`. Empty if a byte belongs to no named field.
llvm::SmallVector<ImplicitPiece, 2> getImplicitPieces(Implicit base,
                                                      int64_t offset,
                                                      uint64_t size,
                                                      BlockFormat format);

/// Returns what code uses that may read any byte at `offsets` from `base`.
Uses getUsesOfBytes(Implicit base, const llvm::ConstantRange &offsets,
                    BlockFormat format);

/// The driver that launches a kernel. kabi emits code for amdhsa alone.
enum class Driver { Hsa, Mesa };

inline constexpr llvm::StringLiteral implicitBytesName =
    "amdgpu-implicitarg-num-bytes";
/// The attribute by which a kernel limits its scalar registers.
inline constexpr llvm::StringLiteral sgprLimitName = "amdgpu-num-sgpr";

/// Returns the size of the stock implicit block of a kernel that uses it.
/// `requested` is the value of the attribute above.
uint32_t getStockBlockSize(Driver driver, unsigned codeObjectVersion,
                           std::optional<uint32_t> requested);

/// Returns the size of a stock segment, given those of its two parts.
uint64_t getStockSegmentSize(uint64_t explicitBytes, uint32_t blockBytes,
                             Driver driver = Driver::Hsa);

} // namespace kabi

#endif // KABI_DIALECT_IMPLICIT_H
