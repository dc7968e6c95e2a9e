//===- HiddenFields.cpp - Filling hidden fields for raw HSA callers -------===//

#include "LittleEndian.h"
#include "OpenPlan.h"

#include <algorithm>
#include <array>

using namespace kabi;
using namespace kabi::plan;

static std::optional<HiddenField> toHiddenField(KabiRuntimeField field) {
  switch (field) {
#define KABI_RUNTIME_FIELD(enumerator, ...)                                    \
  case KabiRuntime##enumerator:                                                \
    return HiddenField::enumerator;
#include "kabi/Runtime/HiddenFields.def"
  }
  return std::nullopt;
}

bool kabiKernelNeedsRuntimeField(const KabiKernel *kernel,
                                 KabiRuntimeField field) {
  const std::vector<HiddenSlot> &slots = kernel->source.hiddenSlots;
  return std::any_of(slots.begin(), slots.end(), [&](const HiddenSlot &slot) {
    return slot.field == toHiddenField(field);
  });
}

namespace {
class FieldValues {
public:
  /// The y and z fields follow the x field, at `axis` 1 and 2.
  std::optional<uint64_t> &at(HiddenField field, unsigned axis = 0) {
    return values[static_cast<size_t>(field) + axis];
  }

private:
  std::array<std::optional<uint64_t>, std::size(allHiddenFields)> values;
};
} // namespace

/// Returns false if the dispatch is invalid.
static bool computeValues(const KabiDispatch &dispatch, FieldValues &values) {
  if (dispatch.dimensions < 1 || dispatch.dimensions > 3)
    return false;
  for (unsigned axis = 0; axis < 3; ++axis) {
    uint32_t grid = dispatch.gridSize[axis], group = dispatch.groupSize[axis];
    if (grid == 0 || group == 0 ||
        (axis >= dispatch.dimensions && (grid != 1 || group != 1)))
      return false;
    // The count leaves out a last, partial group.
    values.at(HiddenField::BlockCountX, axis) = grid / group;
    values.at(HiddenField::RemainderX, axis) = grid % group;
    values.at(HiddenField::GroupSizeX, axis) = group;
    values.at(HiddenField::GlobalOffsetX, axis) = dispatch.globalOffset[axis];
  }
  values.at(HiddenField::GridDims) = dispatch.dimensions;
  values.at(HiddenField::DynamicLdsSize) = dispatch.dynamicLdsSize;

  for (size_t i = 0; i < dispatch.numRuntimeValues; ++i) {
    const KabiRuntimeValue &given = dispatch.runtimeValues[i];
    std::optional<HiddenField> field = toHiddenField(given.field);
    if (!field || (getSize(*field) == 4 && given.value > UINT32_MAX))
      return false;
    values.at(*field) = given.value;
  }
  return true;
}

KabiStatus kabiKernelFillHiddenFields(const KabiKernel *kernel,
                                      const KabiDispatch *dispatch,
                                      void *buffer, size_t bufferSize) {
  if (bufferSize < kernel->segmentSize)
    return KabiErrorShortBuffer;
  FieldValues values;
  if (!computeValues(*dispatch, values))
    return KabiErrorInvalidDispatch;
  for (unsigned axis = 0; axis < 3; ++axis)
    if (kernel->source.needsWholeGroups &&
        values.at(HiddenField::RemainderX, axis) != 0u)
      return KabiErrorPartialGroup;
  for (const HiddenSlot &slot : kernel->source.hiddenSlots)
    if (!values.at(slot.field))
      return KabiErrorMissingRuntimeValue;

  for (const HiddenSlot &slot : kernel->source.hiddenSlots) {
    char *address = static_cast<char *>(buffer) + slot.offset;
    uint64_t value = *values.at(slot.field);
    uint32_t size = getSize(slot.field);
    if (size == 2)
      store<uint16_t>(address, value);
    else if (size == 4)
      store<uint32_t>(address, value);
    else
      store(address, value);
  }
  return KabiSuccess;
}
