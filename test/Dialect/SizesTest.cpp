//===- SizesTest.cpp - Sizes as LLVM 22's backend has them ----------------===//

#include "kabi/Dialect/Implicit.h"
#include "kabi/Dialect/Signature.h"
#include "mlir/AsmParser/AsmParser.h"
#include "llvm/ADT/StringExtras.h"
#include "gtest/gtest.h"

using namespace mlir;
using namespace kabi;

namespace {
class SizesTest : public testing::Test {
protected:
  SizesTest() { context.loadDialect<KABIDialect>(); }

  Signature parse(ArrayRef<std::string> arguments) {
    auto attrs = llvm::map_to_vector(arguments, [&](const std::string &text) {
      return parseAttribute("#kabi.argument<" + text + ">", &context);
    });
    return Signature(ArrayAttr::get(&context, attrs));
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
};
} // namespace

TEST_F(SizesTest, ExplicitArguments) {
  const struct {
    std::vector<std::string> types;
    uint32_t size, align;
  } rows[] = {
      {{"i1", "i7", "i8", "vector<8xi1>"}, 1, 1},
      {{"i9", "i16", "f16", "bf16"}, 2, 2},
      {{"i17", "i24", "i32", "f32", "vector<3xi8>", "vector<32xi1>"}, 4, 4},
      {{"vector<8xi4>"}, 4, 4},
      {{"i33", "i64", "f64", "index", "vector<3xf16>"}, 8, 8},
      {{"i65", "i96", "i128", "!llvm.struct<(i32, i64)>"}, 16, 8},
      {{"i256"}, 32, 8},
      {{"f128", "vector<3xf32>", "!llvm.ptr<8>"}, 16, 16},
      {{"vector<3xi64>", "vector<5xi32>"}, 32, 32},
      {{"!llvm.ptr", "!llvm.ptr<1> {llvm.align = 64}", "!llvm.ptr<4>"}, 8, 8},
      {{"!llvm.ptr<2>", "!llvm.ptr<3>", "!llvm.ptr<5>", "!llvm.ptr<6>"}, 4, 4},
      {{"!llvm.ptr<7>"}, 32, 16},
      {{"!llvm.struct<(i64, i8)>", "byref !llvm.struct<(i64, i8)>"}, 16, 8},
      {{"!llvm.struct<packed (i64, i8)>"}, 9, 1},
      {{"!llvm.array<3 x i16>"}, 6, 2},
      {{"byref i64 align 1"}, 8, 1},
      {{"byref i64 align 256"}, 8, 256},
      {{"!llvm.struct<()>"}, 0, 1},
      {{"!llvm.array<0 x i32>"}, 0, 4},
  };
  for (const auto &row : rows) {
    for (const std::string &type : row.types) {
      SCOPED_TRACE(type);
      Signature signature = parse({"i8", type});
      const Parameter &parameter = signature.getParameters()[1];
      EXPECT_EQ(parameter.size, row.size);
      EXPECT_EQ(parameter.align, row.align);
      EXPECT_EQ(parameter.stockOffset, row.align);
    }
  }
}

TEST_F(SizesTest, AMemRefIsItsDescriptorsFields) {
  Signature signature = parse({"i8", "memref<?xf32, 3>"});
  auto offsets = llvm::map_to_vector(
      signature.getParameters(),
      [](const Parameter &parameter) { return parameter.stockOffset; });
  EXPECT_EQ(offsets, (SmallVector<uint64_t>{0, 4, 8, 16, 24, 32}));
}

TEST_F(SizesTest, ASegmentIsRoundedOnlyToADword) {
  EXPECT_EQ(getStockSegmentSize(parse({"i64", "i8"}).getStockEnd(), 0), 12U);
}

TEST_F(SizesTest, SegmentsWithAnImplicitBlock) {
  const struct {
    std::vector<std::string> arguments;
    uint64_t v4, v5, asked48, asked0, mesa;
  } rows[] = {
      {{}, 56, 256, 48, 0, 16},
      {{"!llvm.array<112 x i8>"}, 168, 368, 160, 112, 128},
      // Mesa aligns its block to 4, where HSA aligns it to 8.
      {{"vector<16xi32>", "i32"}, 128, 328, 120, 68, 84},
  };
  for (const auto &row : rows) {
    SCOPED_TRACE(llvm::join(row.arguments, ", "));
    auto getSize = [&](Driver driver, unsigned version,
                       std::optional<uint32_t> requested = std::nullopt) {
      return getStockSegmentSize(parse(row.arguments).getStockEnd(),
                                 getStockBlockSize(driver, version, requested),
                                 driver);
    };
    EXPECT_EQ(getSize(Driver::Hsa, 4), row.v4);
    EXPECT_EQ(getSize(Driver::Hsa, 5), row.v5);
    EXPECT_EQ(getSize(Driver::Hsa, 6), row.v5);
    for (unsigned version : {4, 5, 6}) {
      EXPECT_EQ(getSize(Driver::Hsa, version, 48), row.asked48);
      EXPECT_EQ(getSize(Driver::Hsa, version, 0), row.asked0);
      EXPECT_EQ(getSize(Driver::Mesa, version), row.mesa);
      EXPECT_EQ(getSize(Driver::Mesa, version, 48), row.mesa);
    }
  }
}

TEST(HiddenFields, HaveTheKeywordsOfTheirTable) {
#define KABI_HIDDEN_FIELD(enumerator, name, ...)                               \
  EXPECT_EQ(stringifyImplicit(Implicit::enumerator), #name);
#include "kabi/Runtime/HiddenFields.def"
}
