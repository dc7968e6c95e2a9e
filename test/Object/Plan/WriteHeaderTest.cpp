//===- WriteHeaderTest.cpp - Writes headers and a program to check them ---===//
//
// Writes to the current folder two headers for random kernels with awkward
// names, their stored plan, and the calls that Inputs/check-headers.c makes.
//
//===----------------------------------------------------------------------===//

#include "TestPlans.h"
#include "kabi/Object/PlanHeader.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <fstream>

using namespace kabi;
using namespace kabi::plan;
using namespace std::string_literals;
using llvm::formatv;
using llvm::StringRef;

static std::vector<std::string> getAwkwardNames() {
  return {// In both headers in turn, where they must not meet.
          "a.b", "a-b", "a b", "a_b", "k", "pack_k", "k_pack",
          // Words that mean something.
          "int", "class", "NULL", "bool", "assert", "memcpy", "size_t",
          "__LINE__", "linux", "kabiArgs", "kabiBytes", "arg0", "slot0",
          "padding0", "KabiHalf", "_Z5saxpyPf", "9lives", "",
          // Text that tries to become code.
          "*/ #error x /*", "\n#error x\n", "\r#error x", "\"; int x = \"",
          "?\?/", "?\?=?\?(", "ends in \\", "\\\n", "{0}%s{{", "a\0b"s, "a\0c"s,
          "\0017", "\\u0041", "名前", "\u202e", "\xff\xfe",
          std::string(5000, 'x'), std::string(5000, 'x') + "."};
}

/// Returns how a caller passes a value, going by docs/host.md.
static std::string getPassedValue(const Argument &argument, size_t index) {
  static const char *const types[][4] = {
      {"int8_t", "int16_t", "int32_t", "int64_t"},
      {"", "KabiHalf", "float", "double"},
      {"", "KabiBFloat16"},
      {"", "", "uint32_t", "void *"}};
  if (argument.kind == ValueKind::Bytes || argument.size > 8)
    return formatv("arguments[{0}]", index);
  if (argument.bits == 1)
    return formatv("VALUE(int8_t, {0}) & 1", index);
  return formatv("VALUE({0}, {1})",
                 types[int(argument.kind)][llvm::Log2_32(argument.size)],
                 index);
}

/// Writes a header, and a call for each kernel. `first` is the position of the
/// plan's first kernel in the stored plan.
static void writeHeader(const char *path, const Plan &plan, size_t first,
                        std::ostream &calls) {
  std::string text;
  llvm::raw_string_ostream os(text);
  emitHeader(plan, os);
  std::ofstream(path) << text;

  StringRef rest = text;
  for (const Kernel &kernel : plan.kernels) {
    rest = rest.split("const char kabi_symbol_").second;
    calls << "CHECK(" << first++ << ", " << rest.split('[').first.str()
          << ", (&args";
    for (auto [index, argument] : llvm::enumerate(kernel.arguments))
      calls << ", " << getPassedValue(argument, index);
    calls << "))\n";
  }
}

int main(int argc, char **argv) {
  std::mt19937 random(argc > 1 ? std::atoi(argv[1]) : 1);
  std::vector<std::string> names = getAwkwardNames();
  Plan halves[2];
  for (auto [index, name] : llvm::enumerate(names)) {
    Kernel kernel = test::makeRandomKernel(random, name);
    for (Argument &argument : kernel.arguments) {
      argument.name = names[random() % names.size()];
      argument.type = names[random() % names.size()];
    }
    halves[index % 2].kernels.push_back(kernel);
  }
  halves[0].kernels.emplace_back().name = "empty";

  std::ofstream calls("calls.inc");
  writeHeader("first.h", halves[0], 0, calls);
  writeHeader("second.h", halves[1], halves[0].kernels.size(), calls);
  llvm::append_range(halves[0].kernels, halves[1].kernels);
  std::ofstream("plan.bin", std::ios::binary) << encode(halves[0]);
  return 0;
}
