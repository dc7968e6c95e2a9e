//===- Kernel.cpp - Run an AMDGPU kernel on the CPU -----------------------===//

#include "kabi/Run/Simulator/Kernel.h"

#include "Dispatch.h"
#include "HostCode.h"
#include "Translator.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace llvm;
using namespace kabi::exec;

namespace {
/// What the kernel's attributes let the optimiser assume about the grid.
struct GridPromises {
  GridPromises() = default;
  explicit GridPromises(const Function &kernel);

  /// What `launch` breaks, or an empty string.
  std::string check(const Launch &launch) const;

  uint64_t maxGroupSize = UINT64_MAX;
  bool uniformGroups = false;
  SmallVector<uint32_t, 3> requiredGroupSize;
};
} // namespace

GridPromises::GridPromises(const Function &kernel) {
  auto text = [&](StringRef name) {
    return kernel.getFnAttribute(name).getValueAsString();
  };
  StringRef range = text("amdgpu-flat-work-group-size");
  range.split(',').second.trim().getAsInteger(0, maxGroupSize);
  uniformGroups = text("uniform-work-group-size") == "true";
  if (const MDNode *required = kernel.getMetadata("reqd_work_group_size"))
    for (const MDOperand &operand : required->operands())
      if (auto *size = mdconst::dyn_extract_or_null<ConstantInt>(operand))
        requiredGroupSize.push_back(size->getLimitedValue(UINT32_MAX));
}

std::string GridPromises::check(const Launch &launch) const {
  uint32_t items = product_of(launch.groupSize);
  if (items > maxGroupSize)
    return formatv("it allows {0} work-items in a group, not {1}", maxGroupSize,
                   items);
  if (!requiredGroupSize.empty() && !equal(requiredGroupSize, launch.groupSize))
    return formatv("it requires groups of {0:$[x]}",
                   iterator_range(requiredGroupSize));
  for (auto [grid, group] : zip(launch.gridSize, launch.groupSize))
    if (uniformGroups && grid % group != 0)
      return formatv("it requires whole groups, but {0} does not divide {1}",
                     group, grid);
  return {};
}

static unsigned getGeneration(const Function &kernel) {
  StringRef chip = kernel.getFnAttribute("target-cpu").getValueAsString();
  return AMDGPU::getIsaVersion(chip).Major;
}

static unsigned getWaveSize(const Function &kernel) {
  StringRef features =
      kernel.getFnAttribute("target-features").getValueAsString();
  if (features.contains("+wavefrontsize64"))
    return 64;
  if (features.contains("+wavefrontsize32"))
    return 32;
  unsigned generation = getGeneration(kernel);
  if (generation == 0)
    return 0;
  return generation >= 10 ? 32 : 64;
}

struct Kernel::Impl {
  Program program;
  GridPromises promises;
  uint64_t explicitSize;
  HostCode code;
};

Expected<Kernel> Kernel::compile(const Module &module, StringRef name,
                                 unsigned waveSize) {
  if (!is_contained({0u, 32u, 64u}, waveSize))
    return createStringError("a wave has 32 or 64 lanes, not " +
                             Twine(waveSize));
  Expected<Signature> signature = Signature::get(module, name);
  if (!signature)
    return signature.takeError();

  auto impl = std::make_shared<Impl>();
  impl->promises = GridPromises(*signature->kernel);
  impl->explicitSize = signature->explicitSize;
  Program &program = impl->program;
  program.name = name;
  program.waveSize = waveSize ? waveSize : getWaveSize(*signature->kernel);
  if (is_contained({10u, 11u}, getGeneration(*signature->kernel)))
    program.permuteSpan = 32;

  LLVMContext context;
  Module host("kernel", context);
  if (Error error = Translator(*signature, program, host).run())
    return error;
  // The kernel cannot tell. Small waves leave its barriers the most freedom.
  if (program.waveSize == 0)
    program.waveSize = 32;
  if (Error error =
          impl->code.load(host, Translator::entryName).moveInto(program.entry))
    return error;
  return Kernel(std::move(impl));
}

Error Kernel::run(const Launch &launch, ArrayRef<uint8_t> kernarg,
                  DeviceMemory &memory) const {
  auto refuse = [&](const Twine &reason) {
    return createStringError("cannot launch kernel '" + impl->program.name +
                             "': " + reason);
  };
  if (!launch.hasValidGroupSize())
    return refuse("a group must have 1 to 1024 work-items");
  if (std::string broken = impl->promises.check(launch); !broken.empty())
    return refuse(broken);
  if (launch.dynamicLdsSize > maxLdsSize)
    return refuse("dynamic LDS exceeds the limit of " + Twine(maxLdsSize) +
                  " bytes");
  if (kernarg.size() < impl->explicitSize)
    return refuse("its parameters take " + Twine(impl->explicitSize) +
                  " bytes, but the kernarg segment has " +
                  Twine(kernarg.size()));
  return Dispatch(impl->program, launch, kernarg, memory).run();
}
