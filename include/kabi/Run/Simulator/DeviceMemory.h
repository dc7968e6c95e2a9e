//===- DeviceMemory.h - The buffers of a launch -----------------*- C++ -*-===//

#ifndef KABI_RUN_SIMULATOR_DEVICEMEMORY_H
#define KABI_RUN_SIMULATOR_DEVICEMEMORY_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace kabi::exec {

/// Named buffers in a simulated device address space.
///
/// Addresses are not host addresses: they depend only on the sizes and order of
/// the allocations, so they repeat from run to run. A copy is a snapshot, and
/// assigning it back restores every buffer at the same address.
class DeviceMemory {
public:
  /// A launch adds each mutable variable of its module as a buffer `@name`.
  enum class Origin { Allocation, Variable, InternalVariable };

  struct Buffer {
    std::string name;
    std::vector<uint8_t> bytes;
    Origin origin = Origin::Allocation;
  };

  /// Adds a buffer and returns its 4096-aligned address. Buffers lie more than
  /// 4 GiB apart and differ in both halves of their addresses, so neither an
  /// overrun nor a half-copied pointer reaches another buffer.
  uint64_t allocate(llvm::StringRef name, llvm::ArrayRef<uint8_t> contents);

  /// Adds a module's variable, unless an earlier launch did.
  void defineVariable(llvm::StringRef name, uint64_t address,
                      llvm::ArrayRef<uint8_t> initialContents, bool internal);

  /// The bytes from `address` to the end of its buffer; empty if there is none.
  llvm::MutableArrayRef<uint8_t> getBytes(uint64_t address);

  /// All buffers, by address.
  const std::map<uint64_t, Buffer> &getBuffers() const { return buffers; }

private:
  std::map<uint64_t, Buffer> buffers;
  uint64_t nextAddress = 0x4001'8000'1000;
};

/// The first difference in one buffer.
struct Mismatch {
  std::string buffer;
  /// The start of the first 4-byte word that differs.
  uint64_t offset;
  /// That word on each side; shorter where the buffer ends or is missing.
  std::vector<uint8_t> expected, actual;
  /// How many bytes of the whole buffer differ.
  uint64_t differingBytes;

  /// Such as "buffer 'out' at offset 4: expected 0xfffffffd, found 0x00fffffd
  /// (1 byte differs)".
  std::string str() const;
};

/// One entry for each buffer that differs between two runs. Variables that
/// are internal, or that only one side has, are skipped, since an optimiser may
/// reshape or delete them.
std::vector<Mismatch> compare(const DeviceMemory &expected,
                              const DeviceMemory &actual);

} // namespace kabi::exec

#endif // KABI_RUN_SIMULATOR_DEVICEMEMORY_H
