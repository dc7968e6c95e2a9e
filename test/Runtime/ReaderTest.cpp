//===- ReaderTest.cpp - Storing, finding and verifying plans --------------===//

#include "TestPlans.h"

#include <cstring>
#include <elf.h>
#include <gtest/gtest.h>

using namespace kabi::plan;
using namespace kabi::test;
using namespace std::string_literals;

template <typename T>
static std::string getMessage(const Result<T> &result) {
  return result ? "accepted" : result.error().message;
}

static auto tie(const Argument &a) {
  return std::tie(a.name, a.type, a.kind, a.size, a.align, a.bits,
                  a.memrefRank);
}
static auto tie(const Slot &s) {
  return std::tie(s.offset, s.size, s.argument, s.argumentOffset, s.extension);
}
static auto tie(const HiddenSlot &s) { return std::tie(s.offset, s.field); }
static auto tie(const Kernel &k) {
  return std::tie(k.name, k.symbol, k.abi, k.segmentSize, k.segmentAlign,
                  k.preloadDwords);
}

template <typename T>
static bool areEqual(const std::vector<T> &a, const std::vector<T> &b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](const T &x, const T &y) { return tie(x) == tie(y); });
}

TEST(Encoding, KeepsEveryField) {
  std::mt19937 random(1);
  Plan plan{{makeScaleKernel()}};
  plan.kernels[0].name = "sc\0\xff"s;
  plan.kernels[0].arguments[0].memrefRank = 1;
  plan.kernels[0].arguments[2].memrefRank = 0;
  for (int i = 0; i < 200; ++i)
    plan.kernels.push_back(makeRandomKernel(random, std::to_string(i)));

  Result<Plan> copy = read(makeCodeObject(encode(plan)));
  ASSERT_EQ(getMessage(copy), "accepted");
  ASSERT_TRUE(areEqual(plan.kernels, copy->kernels));
  for (size_t i = 0; i < plan.kernels.size(); ++i) {
    const Kernel &a = plan.kernels[i], &b = copy->kernels[i];
    EXPECT_TRUE(areEqual(a.arguments, b.arguments));
    EXPECT_TRUE(areEqual(a.slots, b.slots));
    EXPECT_TRUE(areEqual(a.hiddenSlots, b.hiddenSlots));
  }
}

TEST(Encoding, NamesANewerVersion) {
  Result<Plan> plan = decode("\7\0\0\0 in an unknown format"s);
  ASSERT_FALSE(plan);
  EXPECT_EQ(plan.error().kind, Error::NewerVersion);
  EXPECT_EQ(plan.error().message, "launch plan version 7 is newer than version "
                                  "2, the latest that this kabi reads");
}

TEST(Encoding, LocatesMalformedData) {
  auto explain = [](const std::string &body) {
    return getMessage(decode(reseal("\1\0\0\0sums"s + body)))
        .substr(std::strlen("corrupt launch plan: "));
  };
  EXPECT_EQ(explain("\0\0"s), "byte 9: data follows the last kernel");
  EXPECT_EQ(explain("\xff\xff\xff\xff\x0f"), "byte 13: the data ends early");
  EXPECT_EQ(explain("\xff\xff\xff\xff\x10"),
            "byte 12: a number is above its limit of 4294967295");
  EXPECT_EQ(explain("\x80\x80\x80\x80\x80\x80"),
            "byte 12: a number is not in its shortest form");
  EXPECT_EQ(explain("\x80\0"s), "byte 9: a number is not in its shortest form");
  EXPECT_EQ(explain("\1\3ab"), "byte 10: a string runs past the end");
  EXPECT_EQ(explain("\1\1k\2"), "byte 11: a number is above its limit of 1");
  EXPECT_EQ(explain("\1\1k\1\0\3"s),
            "byte 13: a number is above its limit of 2");
}

/// Calls `check` on each proper prefix, in an allocation of its exact size.
template <typename Check>
static void forEachTruncation(const std::string &bytes, Check check) {
  for (size_t size = 0; size < bytes.size(); ++size) {
    std::vector<char> prefix(bytes.begin(), bytes.begin() + size);
    check(std::string_view(prefix.data(), size));
  }
}

template <typename Check>
static void forEachChangedByte(std::string bytes, Check check) {
  for (char &byte : bytes) {
    for (int step = 0; step < 255; ++step) {
      ++byte;
      check(bytes);
    }
    ++byte;
  }
}

TEST(Damage, EveryTruncationIsRefused) {
  std::string stored = encode({{makeScaleKernel()}});
  forEachTruncation(stored, [](std::string_view prefix) {
    EXPECT_FALSE(decode(prefix));
    EXPECT_FALSE(decode(reseal(std::string(prefix))));
  });
  forEachTruncation(makeCodeObject(stored), [](std::string_view prefix) {
    Result<Plan> plan = read(prefix);
    ASSERT_FALSE(plan);
    EXPECT_EQ(plan.error().kind, Error::Malformed);
  });
}

TEST(Damage, NoChangedByteYieldsAnotherPlan) {
  std::string stored = encode({{makeScaleKernel()}});
  forEachChangedByte(stored, [](auto &bytes) { EXPECT_FALSE(decode(bytes)); });
  forEachChangedByte(makeCodeObject(stored), [&](auto &bytes) {
    Result<Plan> plan = read(bytes);
    EXPECT_TRUE(!plan || encode(*plan) == stored);
  });
}

TEST(Damage, ARightChecksumDoesNotSkipTheRules) {
  forEachChangedByte(encode({{makeScaleKernel()}}), [](auto &bytes) {
    Result<Plan> plan = decode(reseal(bytes));
    EXPECT_TRUE(!plan || !verify(*plan));
  });
}

TEST(Note, TellsAForeignObjectFromABadFile) {
  std::string stored = encode({});
  EXPECT_EQ(findNote(makeCodeObject(stored, "KABIX")).error().kind,
            Error::NoPlan);
  EXPECT_EQ(getMessage(findNote("text")),
            "not a code object: it is not an ELF file");
  std::string object = makeCodeObject(stored);
  object[offsetof(Elf64_Ehdr, e_type)] = ET_REL;
  EXPECT_EQ(getMessage(findNote(object)),
            "not a code object: it is not linked");
  object[offsetof(Elf64_Ehdr, e_machine)] = EM_X86_64;
  EXPECT_EQ(getMessage(findNote(object)),
            "not a code object: it is an ELF file for another machine");
}

/// Applies an edit to the valid kernel `k`, which must then break a rule.
#define EXPECT_REFUSED(edit, reason)                                           \
  do {                                                                         \
    Kernel k = makeScaleKernel();                                              \
    edit;                                                                      \
    EXPECT_EQ(getMessage(decode(encode({{k}}))),                               \
              "invalid launch plan: kernel 'scale': " reason);                 \
  } while (false)

TEST(Verify, Kernels) {
  EXPECT_REFUSED(k.segmentSize = maxSegmentSize + 1,
                 "segment size 1048577 is above the limit of 1048576");
  EXPECT_REFUSED(k.arguments.resize(maxArguments + 1),
                 "argument count 65537 is above the limit of 65536");
  EXPECT_REFUSED(k.segmentAlign = 12, "alignment 12 is not a power of two");
  EXPECT_REFUSED(k.preloadDwords = 8,
                 "preloaded dword count 8 is above the limit of 7");
  EXPECT_EQ(verify({{makeScaleKernel(), makeScaleKernel()}})->message,
            "invalid launch plan: kernel 'scale': another kernel has the same "
            "name");
}

TEST(Verify, Arguments) {
  EXPECT_REFUSED(k.arguments[2].size = 1 << 29,
                 "argument 2: size 536870912 is above the limit of 1048576");
  EXPECT_REFUSED(k.arguments[0].align = 0,
                 "argument 0: alignment 0 is not a power of two");
  EXPECT_REFUSED(k.arguments[0].bits = 33,
                 "argument 0: a value of 4 bytes cannot have 33 bits");
  EXPECT_REFUSED(k.arguments[0].bits = 0,
                 "argument 0: a value of 4 bytes cannot have 0 bits");
  EXPECT_REFUSED(k.arguments[2].kind = ValueKind::Float,
                 "argument 2: a float cannot have 16 bytes");
  EXPECT_REFUSED(k.arguments[0].kind = ValueKind::BFloat16,
                 "argument 0: a bfloat16 cannot have 4 bytes");
  EXPECT_REFUSED(k.arguments[1].memrefRank = 1,
                 "argument 1: the descriptor of a memref of rank 1 runs past "
                 "the last argument");
}

TEST(Verify, Slots) {
  EXPECT_REFUSED(k.slots[0].offset = UINT32_MAX,
                 "slot 0: 4 bytes at offset 4294967295 lie outside the segment "
                 "of 28 bytes");
  EXPECT_REFUSED(k.slots[1].argumentOffset = 13,
                 "slot 1: 4 bytes at offset 13 lie outside the argument of 16 "
                 "bytes");
  EXPECT_REFUSED(k.slots[0].argument = 5, "slot 0: there is no argument 5");
  EXPECT_REFUSED(k.slots[0].extension = Extension::Zero,
                 "slot 0: an extension must take a whole integer of at most 16 "
                 "bits to 4 bytes");
  EXPECT_REFUSED(k.slots[0].offset = 7, "two slots overlap at offset 7");
  EXPECT_REFUSED(k.hiddenSlots[1].offset = 19,
                 "two slots overlap at offset 19");
  EXPECT_REFUSED(k.hiddenSlots[0].offset = 27,
                 "hidden_group_size_x: 2 bytes at offset 27 lie outside the "
                 "segment of 28 bytes");
}

TEST(Names, AreLookedUp) {
  for (HiddenField field : allHiddenFields)
    EXPECT_EQ(lookUpHiddenField("hidden_" + std::string(getName(field))),
              field);
  EXPECT_EQ(lookUpHiddenField("hidden_heap_v1"), HiddenField::HeapV1);
  EXPECT_EQ(lookUpHiddenField("hidden_none"), std::nullopt);
}

TEST(Metadata, SaysWhichKernelsNeedWholeGroups) {
  // {"x": [1.0, -200, "ab", {0: nil}], "amdhsa.kernels": [{...}, {...}]}
  std::string metadata = "\x82\xa1x\x94\xca\x3f\x80\0\0\xd1\xff\x38\xda\0\2ab"
                         "\xde\0\1\0\xc0\xae"
                         "amdhsa.kernels\xdc\0\2"
                         "\x82\xa5.name\xa1p\xb8.uniform_work_group_size\xc2"
                         "\x82\xb8.uniform_work_group_size\1\xa5.name\xa1w"s;
  Kernel partial, whole;
  partial.name = partial.symbol = "p";
  whole.symbol = "w";
  std::string stored = encode({{partial, whole}});
  for (size_t size = 0; size <= metadata.size(); ++size) {
    Result<Plan> plan =
        read(makeCodeObject(stored, noteOwner, metadata.substr(0, size)));
    ASSERT_TRUE(plan);
    EXPECT_FALSE(plan->kernels[0].needsWholeGroups);
    EXPECT_EQ(plan->kernels[1].needsWholeGroups, size == metadata.size());
  }
}
