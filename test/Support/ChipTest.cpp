//===- ChipTest.cpp - Facts about processors ------------------------------===//

#include "kabi/Support/Chip.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/TargetParser/TargetParser.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace kabi;

/// The names and versions of the processors tell the same facts another way.
TEST(Chip, FeaturesAgreeWithVersions) {
  SmallVector<StringRef> names;
  AMDGPU::fillValidArchListAMDGCN(names);
  ASSERT_FALSE(names.empty());
  for (StringRef name : names) {
    SCOPED_TRACE(name.str());
    Chip chip = Chip::lookUp(name).value_or(Chip());
    ASSERT_FALSE(chip.processor.empty());
    AMDGPU::IsaVersion isa = AMDGPU::getIsaVersion(name);
    bool isGfx125x = chip.processor.starts_with("gfx125");
    EXPECT_EQ(errorToBool(Chip::parse(name).takeError()), isa.Major < 9);
    EXPECT_EQ(chip.hasFeature("gfx8-insts"), isa.Major >= 8);
    EXPECT_EQ(chip.defaultWaveSize, isa.Major >= 10 ? 32u : 64u);
    EXPECT_EQ(chip.supportsWaveSize(64), !isGfx125x);
    EXPECT_EQ(chip.hasClusters, isGfx125x);
    EXPECT_EQ(chip.hasWideUserSgprCount, isGfx125x);
    EXPECT_EQ(chip.preloadPrologueSize, isGfx125x ? 0u : 256u);
  }
}

TEST(Chip, NewerProcessorsResembleTheirFamily) {
  EXPECT_EQ(Chip::lookUpNearest("gfx1100").processor, "gfx1100");
  EXPECT_TRUE(Chip::lookUpNearest("gfx1259").hasWideUserSgprCount);
  EXPECT_TRUE(Chip::lookUpNearest("gfx12-5-generic").hasWideUserSgprCount);
  EXPECT_EQ(Chip::lookUpNearest("gfx999").preloadPrologueSize, 256u);
}

TEST(Chip, UnknownNamesAreNotFound) {
  for (StringRef name : {"", "gfx", "gfx9999", "sm_90", "gfx942:xnack-"})
    EXPECT_FALSE(Chip::lookUp(name)) << name.str();
}
