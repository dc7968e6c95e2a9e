//===- Reference.cpp - Launch a kernel as the stock tools do --------------===//

#include "kabi/Run/Simulator/Reference.h"

#include "Signature.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace kabi::exec;

namespace {
using support::ulittle16_t;
using support::ulittle32_t;
using support::ulittle64_t;

struct ImplicitBlockV4 {
  ulittle64_t globalOffset[3];
  ulittle64_t printfOrHostcallBuffer, defaultQueue, completionAction,
      multigridSyncArg;
};
static_assert(sizeof(ImplicitBlockV4) == 56);

struct ImplicitBlockV5 {
  ulittle32_t blockCount[3];
  ulittle16_t groupSize[3], remainder[3];
  uint8_t reserved0[16];
  ulittle64_t globalOffset[3];
  ulittle16_t gridDims;
  uint8_t reserved1[6];
  ulittle64_t printfBuffer, hostcallBuffer, multigridSyncArg, heap,
      defaultQueue, completionAction;
  ulittle32_t dynamicLdsSize;
  uint8_t reserved2[68];
  ulittle32_t privateBase, sharedBase;
  ulittle64_t queuePtr;
  uint8_t reserved3[48];
};
static_assert(sizeof(ImplicitBlockV5) == 256);
} // namespace

std::optional<FieldPlace> kabi::exec::findField(StringRef name) {
  unsigned axis = 0;
  if (name.drop_back().ends_with("_")) {
    axis = name.back() - 'x';
    name = name.drop_back(2);
  }
  using Block = ImplicitBlockV5;
  auto inBlock = [](unsigned offset) { return FieldPlace{false, offset}; };
  return StringSwitch<std::optional<FieldPlace>>(name)
      .Case("block_count", inBlock(offsetof(Block, blockCount) + 4 * axis))
      .Case("group_size", inBlock(offsetof(Block, groupSize) + 2 * axis))
      .Case("remainder", inBlock(offsetof(Block, remainder) + 2 * axis))
      .Case("global_offset", inBlock(offsetof(Block, globalOffset) + 8 * axis))
      .Case("grid_dims", inBlock(offsetof(Block, gridDims)))
      .Case("printf_buffer", inBlock(offsetof(Block, printfBuffer)))
      .Case("hostcall_buffer", inBlock(offsetof(Block, hostcallBuffer)))
      .Case("multigrid_sync_arg", inBlock(offsetof(Block, multigridSyncArg)))
      .Case("heap_v1", inBlock(offsetof(Block, heap)))
      .Case("default_queue", inBlock(offsetof(Block, defaultQueue)))
      .Case("completion_action", inBlock(offsetof(Block, completionAction)))
      .Case("dynamic_lds_size", inBlock(offsetof(Block, dynamicLdsSize)))
      .Case("private_base", inBlock(offsetof(Block, privateBase)))
      .Case("shared_base", inBlock(offsetof(Block, sharedBase)))
      .Case("queue_ptr", inBlock(offsetof(Block, queuePtr)))
      .Case("workgroup_size", FieldPlace{true, 4 + 2 * axis})
      .Case("grid_size", FieldPlace{true, 12 + 4 * axis})
      .Default(std::nullopt);
}

template <typename Block>
static std::vector<uint8_t> getBytes(const Block &block) {
  return ArrayRef(reinterpret_cast<const uint8_t *>(&block), sizeof block);
}

static std::vector<uint8_t> buildBlockV4(const Module &module,
                                         const Launch &launch,
                                         const RuntimeFields &fields) {
  ImplicitBlockV4 block{};
  llvm::copy(launch.globalOffset, block.globalOffset);
  block.printfOrHostcallBuffer = module.getNamedMetadata("llvm.printf.fmts")
                                     ? fields.printfBuffer
                                     : fields.hostcallBuffer;
  block.defaultQueue = fields.defaultQueue;
  block.completionAction = fields.completionAction;
  block.multigridSyncArg = fields.multigridSyncArg;
  return getBytes(block);
}

static std::vector<uint8_t> buildBlockV5(const Launch &launch,
                                         const RuntimeFields &fields) {
  ImplicitBlockV5 block{};
  for (unsigned d = 0; d < 3; ++d) {
    block.blockCount[d] = launch.gridSize[d] / launch.groupSize[d];
    block.groupSize[d] = launch.groupSize[d];
    block.remainder[d] = launch.gridSize[d] % launch.groupSize[d];
    block.globalOffset[d] = launch.globalOffset[d];
  }
  block.gridDims = launch.dimensions;
  block.printfBuffer = fields.printfBuffer;
  block.hostcallBuffer = fields.hostcallBuffer;
  block.multigridSyncArg = fields.multigridSyncArg;
  block.heap = fields.heap;
  block.defaultQueue = fields.defaultQueue;
  block.completionAction = fields.completionAction;
  block.dynamicLdsSize = launch.dynamicLdsSize;
  block.privateBase = fields.privateBase;
  block.sharedBase = fields.sharedBase;
  block.queuePtr = fields.queuePtr;
  return getBytes(block);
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

  std::vector<uint8_t> block = version == 4
                                   ? buildBlockV4(module, launch, fields)
                                   : buildBlockV5(launch, fields);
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

Error kabi::exec::runReference(const Module &module, StringRef kernel,
                               ArgumentBytes arguments, const Launch &launch,
                               DeviceMemory &memory,
                               const RuntimeFields &fields, unsigned waveSize) {
  auto kernarg = buildStockKernarg(module, kernel, arguments, launch, fields);
  if (!kernarg)
    return kernarg.takeError();
  Expected<Kernel> compiled = Kernel::compile(module, kernel, waveSize);
  if (!compiled)
    return compiled.takeError();
  return compiled->run(launch, *kernarg, memory);
}
