//===- KABIDialect.h - The dialect and its attributes -----------*- C++ -*-===//

#ifndef KABI_DIALECT_KABIDIALECT_H
#define KABI_DIALECT_KABIDIALECT_H

#include "kabi/Runtime/Plan.h"
#include "kabi/Support/Chip.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

#include "kabi/Dialect/KABIEnums.h.inc"

namespace kabi {
class TypeLayoutCache;

/// AMDGPU's address spaces.
enum AddressSpace : unsigned {
  FlatSpace = llvm::AMDGPUAS::FLAT_ADDRESS,
  GlobalSpace = llvm::AMDGPUAS::GLOBAL_ADDRESS,
  LocalSpace = llvm::AMDGPUAS::LOCAL_ADDRESS,
  ConstantSpace = llvm::AMDGPUAS::CONSTANT_ADDRESS,
  PrivateSpace = llvm::AMDGPUAS::PRIVATE_ADDRESS,
  BufferPointerSpace = llvm::AMDGPUAS::BUFFER_FAT_POINTER,
  BufferResourceSpace = llvm::AMDGPUAS::BUFFER_RESOURCE,
};

/// The most work-items that a group can have.
inline constexpr int32_t maxGroupSize = 1024;

/// The parameter attribute whose dictionary is added to the argument's entry in
/// the metadata. It carries what OpenCL says of an argument.
inline constexpr llvm::StringLiteral argumentMetadataName = "kabi.metadata";

/// The parameter attribute of a memref whose descriptor has 32-bit integers.
inline constexpr llvm::StringLiteral index32Name = "kabi.index32";

/// The string attribute by which a function asks for a mode of its own.
inline constexpr llvm::StringLiteral kernelAbiName = "kabi-abi";

/// What version 1 of the dialect had on a call, for `global` of `kabi.body`.
inline constexpr llvm::StringLiteral version1RootsName = "kabi.global_roots";

/// A kernel holds LLVM's string attributes under the name that llvm.func uses.
inline constexpr llvm::StringLiteral passthroughName = "passthrough";

/// Where bytes of the segment come from. An access asks for a source, a layout
/// gives it a slot, and the launch plan tells it to the host.
struct SlotSource {
  /// If set, the hidden field; otherwise bytes of `argument`, from `offset` on.
  std::optional<Implicit> field = {};
  unsigned argument = 0;
  uint32_t offset = 0;
  std::optional<Extension> extension = {};
  /// If set, the bytes are the value of this step of `kabi.steps`.
  std::optional<uint32_t> step = {};

  bool isArgument() const { return !field && !step; }
  auto tie() const {
    return std::tie(field, argument, offset, extension, step);
  }
  bool operator==(const SlotSource &other) const {
    return tie() == other.tie();
  }
  friend llvm::hash_code hash_value(const SlotSource &source) {
    return llvm::hash_value(source.tie());
  }
};

namespace plan {
inline llvm::hash_code hash_value(const Step &step) {
  return llvm::hash_combine(step.opcode, step.bits,
                            llvm::ArrayRef(step.operands));
}
} // namespace plan
} // namespace kabi

#define GET_ATTRDEF_CLASSES
#include "kabi/Dialect/KABIAttrs.h.inc"

#define GET_TYPEDEF_CLASSES
#include "kabi/Dialect/KABITypes.h.inc"

#include "kabi/Dialect/KABIDialect.h.inc"

namespace kabi {

/// The accessor of a discardable attribute, such as
/// `KABIDialect::UsesAttrHelper`, needs the dialect that owns it.
inline KABIDialect &getKABIDialect(mlir::Operation *op) {
  return *op->getContext()->getLoadedDialect<KABIDialect>();
}

} // namespace kabi

#endif // KABI_DIALECT_KABIDIALECT_H
