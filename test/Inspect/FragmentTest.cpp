//===- FragmentTest.cpp - The outputs that only the library has -----------===//

#include "kabi/Inspect/Print.h"
#include <gtest/gtest.h>

using namespace llvm;
using namespace kabi;

TEST(HtmlFragment, CarriesOnlyScopedStyle) {
  object::CodeObject object;
  object::Kernel kernel;
  kernel.segmentSize = 8;
  object::ArgumentEntry &entry = kernel.args.emplace_back();
  entry.size = 8;
  entry.kind = "global_buffer";
  entry.name = "out";
  std::string text;
  raw_string_ostream os(text);
  inspect::printHtmlFragment({&object, &kernel, nullptr, "fill", {}}, os);

  StringRef html = text;
  EXPECT_TRUE(html.starts_with("<div class=kabi>"));
  EXPECT_TRUE(html.contains(">out</span>"));
  EXPECT_FALSE(html.contains("<script"));
  SmallVector<StringRef> rules;
  html.split("<style>")
      .second.split("</style>")
      .first.trim()
      .split(rules, '}', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  ASSERT_FALSE(rules.empty());
  for (StringRef rule : rules)
    EXPECT_TRUE(rule.ltrim().starts_with(".kabi")) << rule.str();
}
