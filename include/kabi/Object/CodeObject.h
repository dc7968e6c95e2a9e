//===- CodeObject.h - The kernels of an AMDGPU code object ------*- C++ -*-===//
//
// Reads what a code object of version 4 to 6 says about its kernels, whichever
// compiler made it. Nothing is disassembled. Strings and bytes point into the
// buffer that was read, which must outlive them.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_OBJECT_CODEOBJECT_H
#define KABI_OBJECT_CODEOBJECT_H

#include "kabi/Runtime/Plan.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace kabi::object {

/// One entry of a kernel's `.args`. It may lie outside the segment: LLVM lists
/// every hidden field even when it trims their block.
struct ArgumentEntry {
  uint32_t offset = 0;
  uint32_t size = 0;
  /// The `.value_kind`, such as "by_value" or "hidden_grid_dims".
  llvm::StringRef kind;
  /// These three are empty if the metadata leaves them out.
  llvm::StringRef name;
  llvm::StringRef typeName;
  llvm::StringRef addressSpace;
  std::optional<uint32_t> originalIndex;
  std::optional<uint32_t> originalOffset;
  plan::Extension extension = plan::Extension::None;

  bool isHidden() const { return kind.starts_with("hidden_"); }
};

/// One entry of `amdhsa.kernels`.
struct KernelMetadata {
  llvm::StringRef name;
  llvm::StringRef descriptorSymbol;
  uint32_t segmentSize = 0;
  uint32_t segmentAlign = 0;
  /// In the metadata's order, which need not be the order of their offsets.
  std::vector<ArgumentEntry> args;
  uint32_t sgprs = 0;
  /// Includes the AGPRs on chips where both share one register file.
  uint32_t vgprs = 0;
  uint32_t agprs = 0;
  uint32_t sgprSpills = 0;
  uint32_t vgprSpills = 0;
  uint32_t scratchBytes = 0;
  uint32_t ldsBytes = 0;
  uint32_t waveSize = 0;
  uint32_t maxWorkgroupSize = 0;
  /// Whether groups must have the largest size.
  bool hasFixedGroupSize = false;
  bool usesDynamicStack = false;
  bool needsWholeGroups = false;
};

/// What a dispatch can place in the first SGPRs, in the order that it does.
enum class UserSgpr : uint8_t {
  PrivateSegmentBuffer,
  DispatchPointer,
  QueuePointer,
  KernargPointer,
  DispatchId,
  FlatScratchInit,
  PrivateSegmentSize,
  /// The preloaded dwords of the segment.
  Preload,
};

/// Returns a name such as "kernarg_pointer".
llvm::StringRef getName(UserSgpr kind);

/// The 64 bytes from which the hardware starts a kernel.
struct KernelDescriptor {
  uint32_t kernargSize = 0;
  /// The run of the segment that arrives in registers, in dwords.
  uint32_t preloadLength = 0;
  uint32_t preloadOffset = 0;
  /// As stored, which can be more than the enabled registers add up to.
  uint32_t userSgprCount = 0;
  /// The fields that AMDHSAKernelDescriptor.h takes apart.
  uint32_t rsrc1 = 0;
  uint32_t rsrc2 = 0;
  uint16_t codeProperties = 0;

  /// Returns how many registers `kind` takes: 0 if it is not enabled.
  unsigned getSgprCount(UserSgpr kind) const;
  /// Returns the first register of `kind`, if it is enabled.
  std::optional<unsigned> getFirstSgpr(UserSgpr kind) const;
};

/// Starts the second name that kabi gives a kernel for its layout.
/// Disassemblers show the last name in sorted order, which the dot keeps this
/// from being.
inline constexpr llvm::StringLiteral layoutSymbolPrefix = ".kabi.";

struct Kernel : KernelMetadata {
  /// That second name, or empty. Its entry is not listed as a kernel.
  llvm::StringRef layoutSymbol;
  KernelDescriptor descriptor;
  /// The machine code, from the kernel's first instruction.
  llvm::ArrayRef<uint8_t> code;
  /// The size of the prologue that firmware skips when it preloads: 256 or 0.
  uint32_t prologueSize = 0;
};

struct CodeObject {
  /// Such as "amdgcn-amd-amdhsa--gfx90a:xnack-".
  llvm::StringRef target;
  /// Holds `target` if only the ELF header states it.
  std::shared_ptr<const std::string> targetStorage;
  /// Such as "gfx90a".
  llvm::StringRef chip;
  /// 4, 5 or 6.
  unsigned version = 0;
  std::vector<Kernel> kernels;
  /// The descriptor of each launch plan note. An object from another compiler
  /// has none.
  std::vector<llvm::StringRef> planNotes;
  /// Those of the metadata, and of the full plan that an unfinished object has.
  llvm::StringRef metadataNote;
  llvm::StringRef fullPlanNote;

  /// Returns the chip and its features, such as "gfx90a:xnack-".
  llvm::StringRef getTargetId() const {
    return target.substr(target.find(chip));
  }
};

/// Returns a kernel's name without the suffix that its mode gives it.
llvm::StringRef getSourceName(llvm::StringRef kernelName);

/// Reads a linked or relocatable code object.
llvm::Expected<CodeObject> readCodeObject(llvm::MemoryBufferRef buffer);

} // namespace kabi::object

#endif // KABI_OBJECT_CODEOBJECT_H
