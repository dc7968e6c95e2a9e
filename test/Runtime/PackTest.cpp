//===- PackTest.cpp - Packing launches through the C API ------------------===//

#include "TestPlans.h"
#include "kabi/Runtime/Handles.h"

#include <cstring>
#include <gtest/gtest.h>
#include <thread>

using namespace kabi::plan;
using namespace kabi::test;

static thread_local size_t numAllocations = 0;

void *operator new(size_t size) {
  ++numAllocations;
  return std::malloc(size);
}
void *operator new(size_t size, const std::nothrow_t &) noexcept {
  return operator new(size);
}
void operator delete(void *address) noexcept { std::free(address); }
void operator delete(void *address, size_t) noexcept { std::free(address); }

namespace {
/// Random arguments for a kernel, and a buffer between two guards.
struct Launch {
  static constexpr size_t guardSize = 33;
  static constexpr char filler = 0x5a;

  Launch(const KabiKernel *kernel, std::mt19937 &random)
      : kernel(kernel), values(makeRandomValues(random, unwrap(kernel))),
        size(kabiKernelGetSegmentSize(kernel)),
        memory(size + 2 * guardSize, filler), buffer(&memory[guardSize]),
        params(kabiKernelGetNumParams(kernel)) {
    for (const std::vector<char> &value : values)
      arguments.push_back(value.data());
  }

  KabiStatus pack() {
    return kabiKernelPack(kernel, arguments.data(), arguments.size(), buffer,
                          size);
  }
  KabiStatus packParams() {
    return kabiKernelPackParams(kernel, arguments.data(), arguments.size(),
                                buffer, size, params.data(), params.size());
  }
  KabiStatus fill(const KabiDispatch &dispatch) {
    return kabiKernelFillHiddenFields(kernel, &dispatch, buffer, size);
  }

  bool isUntouched() const {
    return memory == std::vector<char>(memory.size(), filler);
  }
  bool isPacked() const {
    std::vector<char> expected = packSlowly(unwrap(kernel), values);
    expected.insert(expected.begin(), guardSize, filler);
    expected.insert(expected.end(), guardSize, filler);
    return memory == expected;
  }

  const KabiKernel *kernel;
  std::vector<std::vector<char>> values;
  std::vector<const void *> arguments;
  size_t size;
  std::vector<char> memory;
  char *buffer;
  std::vector<void *> params;
};

class Packing : public testing::Test {
protected:
  const KabiKernel *load(const Kernel &kernel) {
    handle = std::move(*kabi::plan::open({{kernel}}));
    return kabiPlanGetKernel(handle.get(), 0);
  }

  std::mt19937 random{1};
  Handle handle;
};
} // namespace

TEST_F(Packing, AgreesWithTheDefinition) {
  for (int i = 0; i < 5000; ++i) {
    Launch launch(load(makeRandomKernel(random, "k")), random);
    ASSERT_EQ(launch.pack(), KabiSuccess);
    ASSERT_TRUE(launch.isPacked()) << "kernel " << i;
  }
}

TEST_F(Packing, GivesHIPAPointerForEachSlot) {
  for (int i = 0; i < 200; ++i) {
    Kernel kernel = makeRandomKernel(random, "k");
    Launch launch(load(kernel), random);
    ASSERT_EQ(launch.packParams(), KabiSuccess);
    ASSERT_TRUE(launch.isPacked());
    ASSERT_EQ(launch.params.size(), kernel.slots.size());
    for (size_t slot = 0; slot < kernel.slots.size(); ++slot)
      ASSERT_EQ(launch.params[slot], launch.buffer + kernel.slots[slot].offset);
  }
}

TEST_F(Packing, DoesNotFollowADeadArgument) {
  Launch launch(load(makeScaleKernel()), random);
  launch.arguments[1] = nullptr;
  EXPECT_EQ(launch.pack(), KabiSuccess);
  EXPECT_TRUE(launch.isPacked());
}

TEST_F(Packing, RefusesWrongSizesAndWritesNothing) {
  Launch launch(load(makeScaleKernel()), random);
  launch.params.pop_back();
  EXPECT_EQ(launch.packParams(), KabiErrorShortParams);
  launch.params.push_back(nullptr);
  --launch.size;
  EXPECT_EQ(launch.pack(), KabiErrorShortBuffer);
  EXPECT_EQ(launch.packParams(), KabiErrorShortBuffer);
  EXPECT_EQ(launch.fill({}), KabiErrorShortBuffer);
  ++launch.size;
  for (size_t count : {4, 6}) {
    launch.arguments.resize(count);
    EXPECT_EQ(launch.pack(), KabiErrorArgumentCount);
    EXPECT_EQ(launch.packParams(), KabiErrorArgumentCount);
  }
  EXPECT_TRUE(launch.isUntouched());
  EXPECT_EQ(launch.params, std::vector<void *>(4));
}

TEST_F(Packing, RefusesAnInvalidPlan) {
  Kernel kernel = makeScaleKernel();
  kernel.segmentSize = 8;
  EXPECT_FALSE(kabi::plan::open({{kernel}}));
}

static constexpr KabiDispatch simpleDispatch = {
    {1000, 1, 1}, {256, 1, 1}, 1, {}, 0, nullptr, 0};

TEST_F(Packing, AllocatesNothing) {
  size_t atStart = numAllocations;
  Kernel kernel = makeScaleKernel();
  kernel.name = "a_name_too_long_for_a_short_string";
  Launch launch(load(kernel), random);
  size_t beforeLaunch = numAllocations;
  ASSERT_GT(beforeLaunch, atStart);
  EXPECT_EQ(kabiPlanFindKernel(handle.get(), kernel.name.c_str()),
            launch.kernel);
  EXPECT_EQ(launch.pack(), KabiSuccess);
  EXPECT_EQ(launch.packParams(), KabiSuccess);
  EXPECT_EQ(launch.fill(simpleDispatch), KabiSuccess);
  EXPECT_EQ(numAllocations, beforeLaunch);
}

TEST_F(Packing, SharesAPlanBetweenThreads) {
  load(makeScaleKernel());
  std::vector<std::thread> threads;
  for (unsigned seed = 0; seed < 4; ++seed)
    threads.emplace_back([&, seed] {
      std::mt19937 ownRandom(seed);
      for (int i = 0; i < 2000; ++i) {
        Launch launch(kabiPlanFindKernel(handle.get(), "scale"), ownRandom);
        ASSERT_EQ(launch.packParams(), KabiSuccess);
        ASSERT_TRUE(launch.isPacked());
      }
    });
  for (std::thread &thread : threads)
    thread.join();
}

/// Returns a kernel with every hidden field, each at a multiple of 8.
static Kernel makeHiddenKernel() {
  Kernel kernel;
  for (HiddenField field : allHiddenFields) {
    kernel.hiddenSlots.push_back({kernel.segmentSize, field});
    kernel.segmentSize += 8;
  }
  return kernel;
}

static constexpr uint64_t high = uint64_t(1) << 40;
static constexpr KabiRuntimeValue runtimeValues[] = {
    {KabiRuntimePrintfBuffer, high + 1},
    {KabiRuntimeHostcallBuffer, high + 2},
    {KabiRuntimeMultigridSyncArg, 0},
    {KabiRuntimeHeapV1, high + 4},
    {KabiRuntimeDefaultQueue, high + 5},
    {KabiRuntimeCompletionAction, high + 6},
    {KabiRuntimePrivateBase, 0x70000007},
    {KabiRuntimeSharedBase, 0x80000008},
    {KabiRuntimeQueuePtr, high + 9}};

TEST_F(Packing, FillsEveryHiddenField) {
  Launch launch(load(makeHiddenKernel()), random);
  ASSERT_EQ(launch.pack(), KabiSuccess);
  ASSERT_EQ(launch.fill({{4000000100, 35, 3},
                         {256, 8, 4},
                         3,
                         {high, 11, 12},
                         70000,
                         runtimeValues,
                         std::size(runtimeValues)}),
            KabiSuccess);
  std::vector<uint64_t> expected = {15625000, 4, 0,    256, 8,  4, 100,
                                    3,        3, high, 11,  12, 3};
  for (const KabiRuntimeValue &given : runtimeValues) {
    if (given.field == KabiRuntimePrivateBase)
      expected.push_back(70000);
    expected.push_back(given.value);
  }
  std::vector<uint64_t> actual(launch.size / 8);
  std::memcpy(actual.data(), launch.buffer, launch.size);
  EXPECT_EQ(actual, expected);
}

TEST_F(Packing, NeedsEachRuntimeValueThatTheKernelLists) {
  Launch launch(load(makeHiddenKernel()), random);
  for (const KabiRuntimeValue &missing : runtimeValues) {
    EXPECT_TRUE(kabiKernelNeedsRuntimeField(launch.kernel, missing.field));
    std::vector<KabiRuntimeValue> others(runtimeValues,
                                         std::end(runtimeValues));
    others.erase(others.begin() + missing.field);
    KabiDispatch dispatch = simpleDispatch;
    dispatch.runtimeValues = others.data();
    dispatch.numRuntimeValues = others.size();
    EXPECT_EQ(launch.fill(dispatch), KabiErrorMissingRuntimeValue);
  }
  EXPECT_TRUE(launch.isUntouched());
  EXPECT_FALSE(
      kabiKernelNeedsRuntimeField(load(makeScaleKernel()), KabiRuntimeHeapV1));
}

TEST_F(Packing, RefusesAnInvalidDispatch) {
  Launch launch(load(makeScaleKernel()), random);
  const KabiRuntimeValue tooWide = {KabiRuntimeSharedBase, high};
  const KabiRuntimeValue unknown = {static_cast<KabiRuntimeField>(9), 0};
  const KabiDispatch dispatches[] = {
      {{8, 1, 1}, {0, 1, 1}, 1, {}, 0, nullptr, 0},
      {{0, 1, 1}, {8, 1, 1}, 1, {}, 0, nullptr, 0},
      {{1, 1, 1}, {1, 1, 1}, 0, {}, 0, nullptr, 0},
      {{8, 1, 1}, {8, 1, 1}, 4, {}, 0, nullptr, 0},
      {{8, 2, 1}, {8, 1, 1}, 1, {}, 0, nullptr, 0},
      {{8, 1, 1}, {8, 1, 1}, 1, {}, 0, &tooWide, 1},
      {{8, 1, 1}, {8, 1, 1}, 1, {}, 0, &unknown, 1}};
  for (const KabiDispatch &dispatch : dispatches)
    EXPECT_EQ(launch.fill(dispatch), KabiErrorInvalidDispatch);
  EXPECT_TRUE(launch.isUntouched());
}
