//===- PlanFuzzer.cpp - Fuzzing the readers of plans and notes ------------===//
//
// An input is tried as a code object and as a stored plan. Whatever is accepted
// must survive a round trip and pack as its slots say.
//
//===----------------------------------------------------------------------===//

#include "TestPlans.h"
#include "kabi/Runtime/Handles.h"

#include <cstdlib>

using namespace kabi;
using namespace kabi::plan;

static void require(bool condition) {
  if (!condition)
    std::abort();
}

static void checkPacking(const KabiKernel *handle) {
  // The slow packer would starve the fuzzer on large kernels.
  const Kernel &kernel = unwrap(handle);
  uint64_t bytes = kernel.segmentSize;
  for (const Argument &argument : kernel.arguments)
    bytes += argument.size;
  if (bytes > 8192)
    return;

  std::mt19937 random(1);
  auto values = test::makeRandomValues(random, kernel);
  std::vector<const void *> arguments;
  for (const std::vector<char> &value : values)
    arguments.push_back(value.data());
  std::vector<char> segment(kernel.segmentSize, 0x5a);
  std::vector<void *> params(kernel.slots.size());
  require(kabiKernelPackParams(handle, arguments.data(), arguments.size(),
                               segment.data(), segment.size(), params.data(),
                               params.size()) == KabiSuccess);
  require(segment == test::packSlowly(kernel, values));
  KabiDispatch dispatch{{9, 1, 1}, {4, 1, 1}, 1, {}, 0, nullptr, 0};
  kabiKernelFillHiddenFields(handle, &dispatch, segment.data(), segment.size());
}

static void checkStored(std::string_view stored) {
  // An exact copy, so that the sanitizer sees a read of one byte too many.
  std::string sealed = test::reseal(std::string(stored));
  std::vector<char> bytes(sealed.begin(), sealed.end());
  KabiPlan *opened = nullptr;
  char message[64];
  if (kabiPlanOpenStored(bytes.data(), bytes.size(), &opened, message,
                         sizeof(message)) != KabiSuccess)
    return;
  Handle handle(opened);
  std::string again = encode(unwrap(opened));
  Result<Plan> decoded = decode(again);
  require(decoded && encode(*decoded) == again);
  for (size_t i = 0; i < kabiPlanGetNumKernels(opened); ++i)
    checkPacking(kabiPlanGetKernel(opened, i));
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::string_view input(reinterpret_cast<const char *>(data), size);
  read(input);
  Result<std::string_view> note = findNote(input);
  checkStored(note ? *note : input);
  return 0;
}

extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

/// Now and then starts afresh from a valid input, so no corpus is needed.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size,
                                          size_t maxSize, unsigned seed) {
  if (seed % 256 != 0)
    return LLVMFuzzerMutate(data, size, maxSize);
  std::mt19937 random(seed);
  std::string input = encode({{test::makeRandomKernel(random, "k")}});
  if (random() % 2)
    input = test::makeCodeObject(input);
  return input.copy(reinterpret_cast<char *>(data), maxSize);
}
