//===- NestingTest.cpp - What counts as nesting ---------------------------===//

#include "kabi/Support/Nesting.h"
#include "gtest/gtest.h"

using namespace kabi;

static std::string repeat(const std::string &text,
                          unsigned count = maxInputNesting + 1) {
  std::string result;
  while (count--)
    result += text;
  return result;
}

static bool isDeepMlir(const std::string &text) {
  return findDeepNesting(text, InputKind::Mlir).has_value();
}

static bool isDeepLLVM(const std::string &text) {
  return findDeepNesting(text, InputKind::LLVM).has_value();
}

TEST(Nesting, NamesTheBracketThatPassesTheLimit) {
  for (const char *bracket : {"(", "[", "{", "<"}) {
    EXPECT_FALSE(isDeepMlir(repeat(bracket, maxInputNesting)));
    DeepNesting deep = findDeepNesting("\n" + repeat(bracket), InputKind::Mlir)
                           .value_or(DeepNesting());
    EXPECT_EQ(deep.line, 2U);
    EXPECT_EQ(deep.column, maxInputNesting + 1);
  }
}

TEST(Nesting, SkipsStringsAndComments) {
  EXPECT_FALSE(isDeepMlir(repeat("// (\n")));
  EXPECT_FALSE(isDeepLLVM(repeat("; (\n/* ( */")));
  EXPECT_FALSE(isDeepMlir(repeat(R"("\"(\\" )")));
  EXPECT_TRUE(isDeepMlir(repeat(R"x(("\")" )x")));
  // In LLVM a backslash does not escape a quote.
  EXPECT_TRUE(isDeepLLVM(R"("\")" + repeat("(")));
}

TEST(Nesting, ArrowsAndComparisonsAreNoBrackets) {
  EXPECT_FALSE(isDeepMlir("set<(i) : (" + repeat("i <= 4, i >= 0, ") + ")>"));
  EXPECT_TRUE(isDeepMlir(repeat("tuple<() -> ")));
}

TEST(Nesting, TypedPointersEndAChain) {
  std::string byValue, byPointer;
  for (unsigned i = 0; i <= maxInputNesting; ++i) {
    std::string head = "%\"s " + std::to_string(i) + "\" = type {%\"s " +
                       std::to_string(i + 1) + "\"";
    byValue += head + "}\n";
    byPointer += head + "*}\n";
  }
  EXPECT_TRUE(isDeepLLVM(byValue));
  EXPECT_FALSE(isDeepLLVM(byPointer));
}

TEST(Nesting, LeavesOtherFaultsToTheParser) {
  for (const char *text : {"%a = type {%a}", "!a = !a", "\"", "%", "#a =", ")]",
                           "/*", "BC\xC0\xDE", "ML\xEFR!llvm."}) {
    EXPECT_FALSE(isDeepMlir(text)) << text;
    EXPECT_FALSE(isDeepLLVM(text)) << text;
  }
}
