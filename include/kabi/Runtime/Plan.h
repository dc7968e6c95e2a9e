//===- Plan.h - Where each byte of a launch goes ----------------*- C++ -*-===//
//
// The launch plan is what the compiler tells the host. This header and its
// library use the C++ standard library alone.
//
//===----------------------------------------------------------------------===//

#ifndef KABI_RUNTIME_PLAN_H
#define KABI_RUNTIME_PLAN_H

#include "kabi/Runtime/Expression.h"
#include "kabi/Runtime/Result.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kabi {
/// The positions in a memref's descriptor. Strides follow the sizes.
enum DescriptorField : unsigned {
  AllocatedField,
  AlignedField,
  OffsetField,
  FirstSizeField,
};

constexpr uint64_t getNumDescriptorFields(uint64_t rank) {
  return FirstSizeField + 2 * rank;
}
} // namespace kabi

namespace kabi::plan {

/// The newest version of the stored form.
inline constexpr uint32_t currentVersion = 2;

/// The owner and types of the ELF notes that hold the stored and the full form.
inline constexpr std::string_view noteOwner = "KABI";
inline constexpr uint32_t noteType = 0x4e414c50;     // "PLAN"
inline constexpr uint32_t fullNoteType = 0x4c4c5546; // "FULL"

/// Limits on one kernel, shared by the compiler and the readers.
inline constexpr uint32_t maxSegmentSize = 1 << 20;
inline constexpr uint32_t maxArguments = 1 << 16;

enum class Abi : uint8_t { Preserve, Reorder, Pack, Precompute };

enum class Extension : uint8_t { None, Zero, Sign };

enum class HiddenField : uint8_t {
#define KABI_HIDDEN_FIELD(enumerator, name, size, v5, v4) enumerator,
#include "kabi/Runtime/HiddenFields.def"
};

inline constexpr HiddenField allHiddenFields[] = {
#define KABI_HIDDEN_FIELD(enumerator, name, size, v5, v4)                      \
  HiddenField::enumerator,
#include "kabi/Runtime/HiddenFields.def"
};

enum class ValueKind : uint8_t {
  Integer,
  /// IEEE binary16, binary32 or binary64.
  Float,
  BFloat16,
  Pointer,
  /// A struct, array, vector or other value that callers give as its bytes.
  Bytes,
};

/// A key of an `.args` entry, such as ".address_space", and its value as text.
struct MetadataKey {
  std::string name;
  std::string value;
};

/// One argument of the source signature. A memref counts as the 3 + 2 * rank
/// arguments of its descriptor, as it does in the stock kernel.
struct Argument {
  std::string name;
  /// The type as MLIR spells it. The first argument of a memref has the
  /// memref's.
  std::string type;
  ValueKind kind = ValueKind::Bytes;
  /// Size and alignment in the stock segment, in bytes.
  uint32_t size = 0;
  uint32_t align = 1;
  /// How many leading bits hold the value. Packers zero the others, and read no
  /// byte that has only such bits: 1 for i1, 96 for vector<3xf32>.
  uint32_t bits = 0;
  /// Set on the first argument of a memref's descriptor.
  std::optional<uint32_t> memrefRank;
  /// In the full form: what the entry of a slot with the whole argument says.
  std::vector<MetadataKey> keys = {};
};

/// Bytes of the segment that come from one run of bytes of one argument.
struct Slot {
  uint32_t offset = 0;
  uint32_t size = 0;
  uint32_t argument = 0;
  uint32_t argumentOffset = 0;
  /// Unless None, the slot is 4 bytes, and holds the whole argument, an integer
  /// of at most 16 bits, extended to 32.
  Extension extension = Extension::None;
};

/// Bytes of the segment, 4 or 8, that hold the value of a step, zero-extended.
struct ComputedSlot {
  uint32_t offset = 0;
  uint32_t size = 0;
  uint32_t step = 0;
};

struct HiddenSlot {
  uint32_t offset = 0;
  HiddenField field = HiddenField::BlockCountX;
};

struct Kernel {
  /// The name in the source.
  std::string name;
  /// The name that the code object exports.
  std::string symbol;
  Abi abi = Abi::Preserve;
  uint32_t segmentSize = 0;
  uint32_t segmentAlign = 4;
  /// How many leading dwords of the segment arrive in registers.
  uint32_t preloadDwords = 0;
  std::vector<Argument> arguments;
  /// Their order need not be that of their offsets. No two overlap, but one may
  /// be empty, and several may copy the same source bytes.
  std::vector<Slot> slots;
  std::vector<HiddenSlot> hiddenSlots;
  /// Only `precompute` has these two.
  std::vector<Step> steps = {};
  std::vector<ComputedSlot> computedSlots = {};

  // The stored form leaves these out, since the object's metadata has them.

  /// Whether the group size must divide the grid: `.uniform_work_group_size`.
  bool needsWholeGroups = false;
  /// A second exported name, which only objects with this layout have. It is
  /// empty if the object has none.
  std::string layoutSymbol;
  /// In the full form: where the backend's implicit block starts, if anywhere.
  std::optional<uint32_t> block = {};
};

/// An explicit entry of `.args`, and so a pointer of HIP's `kernelParams`.
struct Entry {
  uint32_t offset;
  uint32_t size;
  /// Null if the entry is a run of slots.
  const Slot *slot;
};

/// Returns an entry for each slot, or in `precompute` for each run of slots
/// between hidden fields, since HIP pays for each.
std::vector<Entry> getEntries(const Kernel &kernel);

/// Returns the slot that is 0 if the arguments rule a kernel's fast path out.
/// Otherwise it holds the limit of the group ids that take that path.
const ComputedSlot *findGuard(const Kernel &kernel);

/// Returns an expression such as `mul(rows, job[8:16])`, cut short if need be.
std::string describeStep(const Kernel &kernel, uint32_t step);

/// The size to give with HIP's `extra` buffer. HIP wants 0 if the kernel has no
/// explicit `.args` entry, and only then.
uint32_t getExtraSize(const Kernel &kernel);

/// The alignment that a dispatch must give the segment. The backend assumes 16
/// even when the metadata asks for less.
inline uint32_t getDispatchAlign(const Kernel &kernel) {
  return kernel.segmentAlign < 16 ? 16 : kernel.segmentAlign;
}

/// The plans of all kernels of one code object.
struct Plan {
  std::vector<Kernel> kernels;
  /// In the full form: the processor that the layouts were chosen for.
  std::string chip = {};
};

/// A finished object holds the stored form. The full form goes from lowering to
/// finishing, and adds what is then written to the metadata or only checked.
enum class Form { Stored, Full };

/// Returns the first rule that `plan` breaks, if any. A plan that breaks none
/// can be packed without reading outside an argument or writing outside the
/// segment.
std::optional<Error> verify(const Plan &plan);

/// Returns the oldest version that can express `plan`, in which it is written.
uint32_t getVersion(const Plan &plan);

/// Returns the descriptor of the ELF note that holds `plan`.
std::string encode(const Plan &plan, Form form = Form::Stored);

/// Reads and verifies such a descriptor, which need not be trusted.
Result<Plan> decode(std::string_view stored, Form form = Form::Stored);

/// Returns the stored form inside an AMDGPU code object, which need not be
/// trusted. A sound object without one gives Error::NoPlan.
Result<std::string_view> findNote(std::string_view codeObject);

/// Finds and decodes the plan of a code object, and learns from its metadata
/// which kernels need whole groups.
Result<Plan> read(std::string_view codeObject);

/// The spellings of the JSON form: "pack", "sign", "bfloat16", "grid_dims".
std::string_view getName(Abi abi);
std::string_view getName(Extension extension);
std::string_view getName(ValueKind kind);
std::string_view getName(HiddenField field);

/// What a kernel's symbol has after its name: ".packed", ".precomputed" or "".
constexpr std::string_view getSymbolSuffix(Abi abi) {
  return abi == Abi::Pack         ? ".packed"
         : abi == Abi::Precompute ? ".precomputed"
                                  : "";
}

/// The field's `.value_kind` in the metadata, such as "hidden_grid_dims".
std::string_view getMetadataKind(HiddenField field);
std::optional<HiddenField> lookUpHiddenField(std::string_view metadataKind);

/// The field's size in bytes.
uint32_t getSize(HiddenField field);

} // namespace kabi::plan

#endif // KABI_RUNTIME_PLAN_H
