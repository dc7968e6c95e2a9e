//===- LoadPlanTest.cpp - Loads cover what is needed, and no more ---------===//

#include "kabi/Transforms/Layout/LoadPlan.h"
#include "kabi/Transforms/Layout/Arrange.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <gtest/gtest.h>
#include <random>

using namespace kabi;

using Loads = std::vector<std::pair<uint32_t, uint32_t>>;

static Loads plan(llvm::ArrayRef<uint32_t> dwords, uint32_t segmentDwords,
                  llvm::ArrayRef<uint32_t> quads = {}) {
  Loads loads;
  for (SegmentLoad load : planLoads(dwords, segmentDwords, quads).loads)
    loads.emplace_back(load.firstDword, load.numDwords);
  return loads;
}

TEST(LoadPlan, BridgesSmallGapsOnly) {
  EXPECT_EQ(plan({0, 3}, 64), (Loads{{0, 4}}));
  EXPECT_EQ(plan({0, 40}, 64), (Loads{{0, 1}, {40, 1}}));
}

TEST(LoadPlan, StepsBackRatherThanOverrun) {
  EXPECT_EQ(plan({14, 15, 16}, 17), (Loads{{13, 4}}));
  EXPECT_EQ(plan({0, 1, 2}, 3).size(), 2u);
}

TEST(LoadPlan, StartsEarlyToAlignQuads) {
  EXPECT_EQ(plan({3, 4, 5, 6, 7}, 64), (Loads{{3, 8}}));
  EXPECT_EQ(plan({3, 4, 5, 6, 7}, 64, {4}), (Loads{{0, 8}}));
}

TEST(LoadPlan, CoversDwordsInTurnWhereverQuadsAre) {
  std::mt19937 random(2);
  for (int round = 0; round < 2000; ++round) {
    SCOPED_TRACE(round);
    uint32_t size = 1 + random() % 70;
    std::vector<uint32_t> dwords, quads;
    for (uint32_t dword = 0; dword < size; ++dword) {
      if (random() % 3)
        dwords.push_back(dword);
      if (random() % 5 == 0)
        quads.push_back(dword);
    }
    size_t next = 0;
    for (auto [first, count] : plan(dwords, size, quads)) {
      ASSERT_LE(first + count, size);
      ASSERT_LT(dwords.at(next) - first, count);
      while (next < dwords.size() && dwords[next] < first + count)
        ++next;
    }
    ASSERT_EQ(next, dwords.size());
  }
}

TEST(Arrange, ManyLoadedValuesGoByNeed) {
  auto getFirstOffset = [](size_t count) {
    llvm::SmallVector<Item> items;
    for (unsigned rank = 0; rank < count; ++rank)
      items.push_back({4, 4, {{0, 4, rank}}});
    arrange(items, 0, 4 * count);
    return items.front().offset;
  };
  EXPECT_EQ(getFirstOffset(maxRoomyDwords), 0u);
  EXPECT_EQ(getFirstOffset(maxRoomyDwords + 1), 4 * maxRoomyDwords);
}

TEST(Arrange, ItemsAreAlignedApartAndCovered) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    SCOPED_TRACE(round);
    llvm::SmallVector<Item> items(random() % 12);
    uint64_t stockEnd = 0;
    for (Item &item : items) {
      item.align = 1 << random() % 6;
      item.size = random() % 40;
      if (item.size && random() % 3)
        item.needs = {{item.size / 2, 1, unsigned(random() % 20)}};
      stockEnd = llvm::alignTo(stockEnd, item.align) + item.size;
    }
    uint64_t limit = llvm::alignTo(stockEnd, 4);
    arrange(items, random() % 15, limit);

    ASSERT_LE(getEnd(items), limit);
    std::vector<bool> taken(limit);
    for (const Item &item : items) {
      ASSERT_EQ(item.offset % item.align, 0u);
      for (uint64_t byte = item.offset; byte < item.offset + item.size;
           ++byte) {
        ASSERT_FALSE(taken[byte]);
        taken[byte] = true;
      }
    }
    auto dwords = getNeededDwords(items);
    for (auto [first, count] : plan(dwords, limit / 4)) {
      ASSERT_LE(first + count, limit / 4);
      llvm::erase_if(dwords, [first = first, count = count](uint32_t dword) {
        return dword - first < count;
      });
    }
    ASSERT_TRUE(dwords.empty());
  }
}
