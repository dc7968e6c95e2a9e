//===- Names.cpp - Spellings and sizes of the plan's enumerations ---------===//

#include "kabi/Runtime/Plan.h"

using namespace kabi;
using namespace kabi::plan;

std::string_view plan::getName(Abi abi) {
  static constexpr std::string_view names[] = {"preserve", "reorder", "pack",
                                               "precompute"};
  return names[static_cast<size_t>(abi)];
}

std::string_view plan::getName(Extension extension) {
  static constexpr std::string_view names[] = {"none", "zero", "sign"};
  return names[static_cast<size_t>(extension)];
}

std::string_view plan::getName(ValueKind kind) {
  static constexpr std::string_view names[] = {"integer", "float", "bfloat16",
                                               "pointer", "bytes"};
  return names[static_cast<size_t>(kind)];
}

namespace {
struct HiddenFieldInfo {
  std::string_view name;
  std::string_view metadataKind;
  uint32_t size;
};
} // namespace

static const HiddenFieldInfo &getInfo(HiddenField field) {
  static constexpr HiddenFieldInfo infos[] = {
#define KABI_HIDDEN_FIELD(enumerator, name, size, v5, v4)                      \
  {#name, "hidden_" #name, size},
#include "kabi/Runtime/HiddenFields.def"
  };
  return infos[static_cast<size_t>(field)];
}

std::string_view plan::getName(HiddenField field) {
  return getInfo(field).name;
}

std::string_view plan::getMetadataKind(HiddenField field) {
  return getInfo(field).metadataKind;
}

uint32_t plan::getSize(HiddenField field) { return getInfo(field).size; }

std::optional<HiddenField>
plan::lookUpHiddenField(std::string_view metadataKind) {
  for (HiddenField field : allHiddenFields)
    if (getMetadataKind(field) == metadataKind)
      return field;
  return std::nullopt;
}
