//===- LittleEndian.h - Unaligned loads and stores --------------*- C++ -*-===//

#ifndef KABI_LIB_RUNTIME_LITTLEENDIAN_H
#define KABI_LIB_RUNTIME_LITTLEENDIAN_H

#include <cstring>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "arguments are copied as they are, so the host must have the "
              "byte order of the GPU");

namespace kabi {

template <typename T>
T load(const void *address) {
  T value;
  std::memcpy(&value, address, sizeof(T));
  return value;
}

template <typename T>
void store(void *address, T value) {
  std::memcpy(address, &value, sizeof(T));
}

} // namespace kabi

#endif // KABI_LIB_RUNTIME_LITTLEENDIAN_H
