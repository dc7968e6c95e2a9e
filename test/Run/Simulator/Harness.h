//===- Harness.h - Run kernels written as LLVM IR ---------------*- C++ -*-===//

#ifndef KABI_TEST_EXECUTION_HARNESS_H
#define KABI_TEST_EXECUTION_HARNESS_H

#include "kabi/Run/Simulator/Reference.h"
#include "gtest/gtest.h"

#include <cstring>

namespace kabi::exec::test {

using Bytes = std::vector<uint8_t>;
using Words = std::vector<int32_t>;

template <typename... Values>
Bytes bytesOf(Values... values) {
  Bytes bytes((sizeof values + ...));
  uint8_t *at = bytes.data();
  ((std::memcpy(at, &values, sizeof values), at += sizeof values), ...);
  return bytes;
}

/// The module lives until the thread next calls this.
const llvm::Module &parse(const std::string &text);

/// Compiles the untouched `kernel` and runs it on its stock segment.
llvm::Error runReference(const llvm::Module &module, llvm::StringRef kernel,
                         ArgumentBytes arguments, const Launch &launch,
                         DeviceMemory &memory);

/// A kernel `@k(ptr addrspace(1) %out, <parameters>)` with a buffer "out".
class KernelTest : public testing::Test {
protected:
  /// `body` may use `%id`, the work-item's x, and `call void @put(i32 index,
  /// i32 value)`; `@put` stands for a store to "out". Returns the error, if
  /// any.
  std::string execute(const std::string &body, size_t wordCount = 4);
  /// Expects no error and returns the contents of "out".
  Words run(const std::string &body, size_t wordCount);
  /// Expects an error that contains `message`.
  void expectError(const std::string &body, const std::string &message);

  void addArgument(const std::string &parameter, Bytes bytes);
  void useOneGroup(uint32_t size) {
    launch.gridSize = launch.groupSize = {size, 1, 1};
  }
  Words getWords(uint64_t address);

  /// Goes before the kernel.
  std::string definitions;
  std::string attributes = R"("target-cpu"="gfx942")";
  Launch launch;
  DeviceMemory memory;

private:
  std::string parameters;
  std::vector<Bytes> arguments = {{}};
  uint64_t out = 0;
};

} // namespace kabi::exec::test

#endif // KABI_TEST_EXECUTION_HARNESS_H
