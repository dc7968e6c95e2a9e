//===- HostTest.cpp - The text of the JSON form and of the header ---------===//

#include "TestPlans.h"
#include "kabi/Object/PlanHeader.h"
#include "kabi/Object/PlanJSON.h"
#include "llvm/Support/FormatVariadic.h"

#include <gtest/gtest.h>

using namespace kabi;
using namespace kabi::plan;
using namespace std::string_literals;

static std::string print(const llvm::json::Value &value) {
  return llvm::formatv("{0}", value);
}

TEST(JSON, HoldsEveryFieldAndOutlivesThePlan) {
  llvm::json::Value actual = [] {
    Kernel kernel = test::makeScaleKernel();
    kernel.arguments = {{"m", "i8", ValueKind::Integer, 1, 2, 7, 3}};
    kernel.slots = {{16, 4, 5, 6, Extension::Sign}};
    kernel.hiddenSlots.pop_back();
    return toJSON(Plan{{kernel}});
  }();
  EXPECT_EQ(print(actual), print(llvm::cantFail(llvm::json::parse(R"({
    "version": 1,
    "kernels": [{
      "name": "scale", "symbol": "scale.packed", "abi": "pack",
      "segment_size": 28, "segment_align": 8, "preload_dwords": 7,
      "arguments": [{"name": "m", "type": "i8", "kind": "integer", "size": 1,
                     "align": 2, "bits": 7, "memref_rank": 3}],
      "slots": [{"offset": 16, "size": 4, "argument": 5, "argument_offset": 6,
                 "extension": "sign"}],
      "hidden_slots": [{"offset": 24, "size": 2, "field": "group_size_x"}]
    }]})"))));
}

TEST(JSON, MendsNamesThatAreNotUTF8) {
  Kernel kernel = test::makeScaleKernel();
  kernel.name = kernel.symbol = kernel.arguments[0].name =
      kernel.arguments[0].type = "é\xff\0\""s;
  std::string text = print(toJSON(kernel));
  EXPECT_EQ(llvm::StringRef(text).count("\"é\uFFFD\\u0000\\\"\""), 4u) << text;
}

static std::string getHeader(const Plan &plan, llvm::StringRef prefix = "") {
  std::string text;
  llvm::raw_string_ostream os(text);
  emitHeader(plan, os, prefix);
  return text;
}

TEST(Header, NamesAndTypesItsMembers) {
  std::string text = getHeader({{test::makeScaleKernel()}}, "gfx942_");
  EXPECT_TRUE(llvm::StringRef(text).contains(R"(typedef struct {
  const void *slot2_data;
  int32_t slot0_n;
  unsigned char slot1_shape[4];
  int32_t slot3_step;
  uint32_t hidden_block_count_x;
  uint16_t hidden_group_size_x;
  unsigned char padding26[2];
} kabi_Args_gfx942_scale;)"))
      << text;
}

TEST(Header, GivesAPlainNameToItsOwner) {
  Kernel odd, plain;
  odd.name = "a.b";
  std::string text = getHeader({{odd}});
  plain.name =
      llvm::StringRef(text).split("kabi_symbol_").second.split('[').first;
  plain.symbol = "plain";
  text = getHeader({{odd, plain}});
  EXPECT_EQ(llvm::StringRef(text).count("kabi_symbol_" + plain.name + "[]"),
            1u);
  EXPECT_TRUE(llvm::StringRef(text).contains(plain.name + "[] = \"plain\""));
}
