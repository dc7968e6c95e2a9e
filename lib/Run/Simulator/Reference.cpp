//===- Reference.cpp - Launch a kernel as the stock tools do --------------===//

#include "kabi/Run/Simulator/Reference.h"

#include "Signature.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace kabi::exec;

namespace {
struct Field {
  StringRef name;
  unsigned offset, size;
  /// One value, or one for each axis.
  SmallVector<uint64_t, 3> values;
};
} // namespace

static std::vector<Field> getFieldsV4(const Module &module,
                                      const Launch &launch,
                                      const RuntimeFields &fields) {
  bool prints = module.getNamedMetadata("llvm.printf.fmts");
  return {{"global_offset", 0, 8, to_vector<3>(launch.globalOffset)},
          prints ? Field{"printf_buffer", 24, 8, {fields.printfBuffer}}
                 : Field{"hostcall_buffer", 24, 8, {fields.hostcallBuffer}},
          {"default_queue", 32, 8, {fields.defaultQueue}},
          {"completion_action", 40, 8, {fields.completionAction}},
          {"multigrid_sync_arg", 48, 8, {fields.multigridSyncArg}}};
}

static std::vector<Field> getFieldsV5(const Launch &launch,
                                      const RuntimeFields &fields) {
  auto [x, y, z] = launch.gridSize;
  auto [width, height, depth] = launch.groupSize;
  return {{"block_count", 0, 4, {x / width, y / height, z / depth}},
          {"group_size", 12, 2, {width, height, depth}},
          {"remainder", 18, 2, {x % width, y % height, z % depth}},
          {"global_offset", 40, 8, to_vector<3>(launch.globalOffset)},
          {"grid_dims", 64, 2, {launch.dimensions}},
          {"printf_buffer", 72, 8, {fields.printfBuffer}},
          {"hostcall_buffer", 80, 8, {fields.hostcallBuffer}},
          {"multigrid_sync_arg", 88, 8, {fields.multigridSyncArg}},
          {"heap_v1", 96, 8, {fields.heap}},
          {"default_queue", 104, 8, {fields.defaultQueue}},
          {"completion_action", 112, 8, {fields.completionAction}},
          {"dynamic_lds_size", 120, 4, {launch.dynamicLdsSize}},
          {"private_base", 192, 4, {fields.privateBase}},
          {"shared_base", 196, 4, {fields.sharedBase}},
          {"queue_ptr", 200, 8, {fields.queuePtr}}};
}

std::optional<FieldPlace> kabi::exec::findField(StringRef name) {
  unsigned axis = 0;
  if (name.drop_back().ends_with("_")) {
    axis = name.back() - 'x';
    name = name.drop_back(2);
  }
  if (name == "workgroup_size")
    return FieldPlace{true, 4 + 2 * axis};
  if (name == "grid_size")
    return FieldPlace{true, 12 + 4 * axis};
  for (const Field &field : getFieldsV5({}, {}))
    if (field.name == name)
      return FieldPlace{false, field.offset + field.size * axis};
  return std::nullopt;
}

static Expected<std::vector<uint8_t>>
buildImplicitBlock(const Function &kernel, const Launch &launch,
                   const RuntimeFields &fields) {
  const Module &module = *kernel.getParent();
  auto *flag = mdconst::dyn_extract_or_null<ConstantInt>(
      module.getModuleFlag("amdhsa_code_object_version"));
  uint64_t version = flag ? flag->getLimitedValue() / 100 : 6;
  if (version < 4 || version > 6)
    return createStringError("code object version " + Twine(version) +
                             " is not 4, 5 or 6");
  if (kernel.hasFnAttribute("amdgpu-no-implicitarg-ptr"))
    return std::vector<uint8_t>();

  std::vector<uint8_t> block(version == 4 ? 56 : 256);
  for (const Field &field : version == 4 ? getFieldsV4(module, launch, fields)
                                         : getFieldsV5(launch, fields))
    for (unsigned i = 0; i < field.size * field.values.size(); ++i)
      block[field.offset + i] =
          field.values[i / field.size] >> 8 * (i % field.size);
  Attribute requested = kernel.getFnAttribute("amdgpu-implicitarg-num-bytes");
  if (requested.isValid()) {
    uint16_t size;
    if (requested.getValueAsString().getAsInteger(0, size))
      return createStringError("amdgpu-implicitarg-num-bytes is '" +
                               requested.getValueAsString() +
                               "', not a number below 65536");
    block.resize(size);
  }
  return block;
}

Expected<std::vector<uint8_t>>
kabi::exec::buildStockKernarg(const Module &module, StringRef kernel,
                              ArgumentBytes arguments, const Launch &launch,
                              const RuntimeFields &fields) {
  Expected<Signature> signature = Signature::get(module, kernel);
  if (!signature)
    return signature.takeError();
  if (!launch.hasValidGroupSize())
    return createStringError("a group must have 1 to 1024 work-items");
  if (arguments.size() != signature->explicitCount)
    return createStringError(
        formatv("kernel '{0}' takes {1} arguments, but {2} were given", kernel,
                signature->explicitCount, arguments.size()));

  std::vector<uint8_t> segment(signature->explicitSize, undefinedByte);
  for (auto [index, bytes] : enumerate(arguments)) {
    const Signature::Parameter &parameter = signature->parameters[index];
    if (bytes.size() < parameter.storeSize || bytes.size() > parameter.size)
      return createStringError(formatv(
          "argument {0} of kernel '{1}' takes {2} bytes, but {3} were given",
          index, kernel, parameter.size, bytes.size()));
    llvm::copy(bytes, segment.begin() + parameter.offset);
  }

  auto block = buildImplicitBlock(*signature->kernel, launch, fields);
  if (!block)
    return block.takeError();
  if (!block->empty()) {
    segment.resize(signature->getImplicitOffset(), undefinedByte);
    append_range(segment, *block);
  }
  segment.resize(alignTo(segment.size(), 4), undefinedByte);
  return segment;
}
