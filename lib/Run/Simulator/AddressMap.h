//===- AddressMap.h - Check and translate device addresses ------*- C++ -*-===//

#ifndef KABI_LIB_RUN_SIMULATOR_ADDRESSMAP_H
#define KABI_LIB_RUN_SIMULATOR_ADDRESSMAP_H

#include "Program.h"
#include "kabi/Run/Simulator/DeviceMemory.h"
#include "kabi/Run/Simulator/Launch.h"
#include "llvm/Support/MathExtras.h"

namespace kabi::exec {

/// One object that a kernel may access.
struct Region {
  uint64_t address;
  llvm::MutableArrayRef<uint8_t> bytes;
  std::string name;
  bool writable;
};

/// One work-item's stack of allocations.
class Scratch {
public:
  /// The scratch address of a new object, or nothing past the limit.
  std::optional<uint32_t> allocate(uint64_t size, uint64_t alignment);
  size_t getObjectCount() const { return objects.size(); }
  void truncate(size_t objectCount) { objects.resize(objectCount); }

  /// Null unless the range is inside one live object.
  uint8_t *find(uint64_t address, uint64_t size);

private:
  struct Object {
    uint64_t begin, end;
  };
  std::vector<Object> objects;
  std::vector<uint8_t> bytes;
};

/// All the memory of one launch. No other path leads from a device address to a
/// host address.
class AddressMap {
public:
  AddressMap(const Program &program, const Launch &launch,
             llvm::ArrayRef<uint8_t> kernarg, DeviceMemory &memory);

  /// Makes LDS undefined for the next group.
  void resetLds();

  /// The host address for an access, which is valid until scratch next grows;
  /// or null, with the reason in getProblem().
  uint8_t *resolve(const Site &site, uint64_t address, uint64_t size,
                   Scratch &scratch);
  llvm::StringRef getProblem() const { return problem; }

private:
  void addCopy(uint64_t address, std::vector<uint8_t> bytes, std::string name,
               bool writable);
  std::string describeNearest(uint64_t address) const;

  /// Sorted by address.
  std::vector<Region> regions;
  std::vector<std::vector<uint8_t>> copies;
  std::string problem;
};

} // namespace kabi::exec

#endif // KABI_LIB_RUN_SIMULATOR_ADDRESSMAP_H
