//===- AddressMap.cpp - Check and translate device addresses --------------===//

#include "AddressMap.h"

#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace kabi::exec;

static bool isIn(uint64_t aperture, uint64_t address) {
  return Hi_32(address) == Hi_32(aperture);
}

std::optional<uint32_t> Scratch::allocate(uint64_t size, uint64_t alignment) {
  // The gap turns a small overrun into a fault.
  constexpr uint64_t gap = 64;
  uint64_t begin =
      alignTo((objects.empty() ? 0 : objects.back().end) + gap, alignment);
  uint64_t end = SaturatingAdd(begin, size);
  if (end > maxScratchSize)
    return std::nullopt;
  if (bytes.size() < end)
    bytes.resize(end);
  std::fill_n(bytes.begin() + begin, size, undefinedByte);
  objects.push_back({begin, end});
  return begin;
}

uint8_t *Scratch::find(uint64_t address, uint64_t size) {
  auto object = partition_point(
      objects, [&](const Object &other) { return other.end <= address; });
  if (object == objects.end() || address < object->begin ||
      size > object->end - address)
    return nullptr;
  return &bytes[address];
}

/// An hsa_kernel_dispatch_packet_t.
static std::vector<uint8_t> buildPacket(const Launch &launch,
                                        uint32_t ldsSize) {
  using namespace support::endian;
  constexpr uint16_t kernelDispatchType = 2;
  std::vector<uint8_t> packet(64);
  write16le(&packet[0], kernelDispatchType);
  write16le(&packet[2], launch.dimensions);
  for (unsigned d = 0; d < 3; ++d) {
    write16le(&packet[4 + 2 * d], launch.groupSize[d]);
    write32le(&packet[12 + 4 * d], launch.gridSize[d]);
  }
  write32le(&packet[28], ldsSize);
  write64le(&packet[40], kernargAddress);
  return packet;
}

AddressMap::AddressMap(const Program &program, const Launch &launch,
                       ArrayRef<uint8_t> kernarg, DeviceMemory &memory) {
  uint32_t ldsSize = launch.dynamicLdsSize;
  for (const Variable &variable : program.variables) {
    if (variable.kind == Variable::Mutable) {
      memory.defineVariable(variable.name, variable.address, variable.contents,
                            variable.internal);
      continue;
    }
    bool isLds = variable.kind == Variable::Lds;
    addCopy(variable.address, variable.contents,
            (isLds ? "LDS variable '" : "constant '") + variable.name + "'",
            isLds);
    ldsSize += isLds ? variable.contents.size() : 0;
  }
  addCopy(kernargAddress, kernarg, "the kernarg segment", false);
  addCopy(packetAddress, buildPacket(launch, ldsSize), "the dispatch packet",
          false);
  addCopy(ldsAperture, std::vector<uint8_t>(launch.dynamicLdsSize),
          "dynamic LDS", true);
  for (const auto &[address, buffer] : memory.getBuffers())
    regions.push_back({address, memory.getBytes(address),
                       "buffer '" + buffer.name + "'", true});
  llvm::sort(regions, [](const Region &left, const Region &right) {
    return left.address < right.address;
  });
}

void AddressMap::addCopy(uint64_t address, std::vector<uint8_t> bytes,
                         std::string name, bool writable) {
  regions.push_back({address, copies.emplace_back(std::move(bytes)),
                     std::move(name), writable});
}

void AddressMap::resetLds() {
  for (Region &region : regions)
    if (isIn(ldsAperture, region.address))
      llvm::fill(region.bytes, undefinedByte);
}

std::string AddressMap::describeNearest(uint64_t address) const {
  auto distance = [&](const Region &region) {
    return address < region.address
               ? region.address - address
               : address -
                     std::min(address, region.address + region.bytes.size());
  };
  const Region &nearest =
      *min_element(regions, [&](const Region &left, const Region &right) {
        return distance(left) < distance(right);
      });
  if (distance(nearest) >= 1 << 26)
    return formatv("address {0:x}", address);
  return formatv("offset {0} of {1} ({2} bytes)",
                 static_cast<int64_t>(address - nearest.address), nearest.name,
                 nearest.bytes.size());
}

uint8_t *AddressMap::resolve(const Site &site, uint64_t address, uint64_t size,
                             Scratch &scratch) {
  if (site.addressSpace == AMDGPUAS::LOCAL_ADDRESS)
    address |= ldsAperture;
  else if (site.addressSpace == AMDGPUAS::PRIVATE_ADDRESS)
    address |= scratchAperture;
  bool inScratch = isIn(scratchAperture, address);

  auto reject = [&](const Twine &reason) {
    problem = formatv(
        "{0} of {1} bytes at {2} {3}", site.writes ? "write" : "read", size,
        inScratch ? "scratch address " + std::to_string(Lo_32(address))
                  : describeNearest(address),
        reason.str());
    return nullptr;
  };

  bool constant = site.addressSpace == AMDGPUAS::CONSTANT_ADDRESS;
  if ((constant || site.addressSpace == AMDGPUAS::GLOBAL_ADDRESS) &&
      (inScratch || isIn(ldsAperture, address)))
    return reject("goes through a global pointer, which cannot reach " +
                  Twine(inScratch ? "scratch" : "LDS"));

  uint8_t *host = nullptr;
  if (inScratch) {
    host = scratch.find(Lo_32(address), size);
  } else {
    auto next = partition_point(
        regions, [&](const Region &other) { return other.address <= address; });
    if (next != regions.begin()) {
      Region &region = next[-1];
      uint64_t offset = address - region.address;
      if (SaturatingAdd(offset, size) <= region.bytes.size())
        host = &region.bytes[offset];
      constant |= !region.writable;
    }
  }
  if (!host)
    return reject("is out of bounds");
  if (site.writes && constant)
    return reject("is to read-only memory");
  if (address & (site.alignment - 1))
    return reject("lacks its stated alignment of " + Twine(site.alignment));
  return host;
}
