//===- ReferenceTest.cpp - Stock segments and the comparison of runs ------===//

#include "Harness.h"

#include <thread>

using namespace llvm;
using namespace kabi::exec;
using namespace kabi::exec::test;

static Expected<Bytes> build(const std::string &parameters,
                             const std::vector<Bytes> &arguments,
                             const std::string &attributes, int version = 600) {
  Launch launch;
  launch.gridSize = {100, 6, 1};
  launch.groupSize = {32, 2, 1};
  launch.globalOffset = {7, 8, 9};
  launch.dimensions = 2;
  launch.dynamicLdsSize = 48;
  return buildStockKernarg(
      parse("define amdgpu_kernel void @k(" + parameters + ") " + attributes +
            "{ ret void } !llvm.module.flags = !{!0} "
            "!0 = !{i32 1, !\"amdhsa_code_object_version\", i32 " +
            std::to_string(version) + "}"),
      "k", arguments, launch, {11, 12, 13, 14, 15, 16, 17, 18, 19});
}

TEST(Reference, ArgumentsFollowTheStockRule) {
  struct {
    const char *parameter;
    size_t size, offset, segmentSize;
  } cases[] = {{"i1", 1, 1, 4},
               {"i24", 3, 4, 8},
               {"i128", 16, 8, 24},
               {"fp128", 16, 16, 32},
               {"<3 x half>", 6, 8, 16},
               {"<32 x i1>", 4, 4, 8},
               {"ptr addrspace(3)", 4, 4, 8},
               {"ptr addrspace(7)", 20, 16, 48},
               {"ptr addrspace(1) align 256", 8, 8, 16},
               {"ptr addrspace(4) byref(i64) align 1", 8, 1, 12},
               {"ptr addrspace(4) byref(i8) align 256", 1, 256, 260}};
  for (auto [parameter, size, offset, segmentSize] : cases) {
    Bytes expected(segmentSize, undefinedByte);
    expected[0] = 1;
    std::fill_n(&expected[offset], size, 2);
    EXPECT_EQ(
        cantFail(build("i8, " + std::string(parameter), {{1}, Bytes(size, 2)},
                       "\"amdgpu-no-implicitarg-ptr\"")),
        expected)
        << parameter;
  }
}

TEST(Reference, ImplicitBlockOfEachVersion) {
  auto expect = [](size_t size, std::vector<std::pair<int, uint8_t>> fields) {
    Bytes segment = {5};
    segment.resize(8, undefinedByte);
    segment.resize(8 + size);
    for (auto [offset, value] : fields)
      segment[8 + offset] = value;
    return segment;
  };
  Bytes v5 = expect(256, {{0, 3},    {4, 3},    {8, 1},    {12, 32},  {14, 2},
                          {16, 1},   {18, 4},   {40, 7},   {48, 8},   {56, 9},
                          {64, 2},   {72, 11},  {80, 12},  {88, 13},  {96, 14},
                          {104, 15}, {112, 16}, {120, 48}, {192, 17}, {196, 18},
                          {200, 19}});
  EXPECT_EQ(cantFail(build("i8", {{5}}, "", 500)), v5);
  EXPECT_EQ(cantFail(build("i8", {{5}}, "", 600)), v5);
  EXPECT_EQ(
      cantFail(build("i8", {{5}}, "", 400)),
      expect(
          56,
          {{0, 7}, {8, 8}, {16, 9}, {24, 12}, {32, 15}, {40, 16}, {48, 13}}));
  v5.resize(8 + 24);
  EXPECT_EQ(
      cantFail(build("i8", {{5}}, R"("amdgpu-implicitarg-num-bytes"="24")")),
      v5);
}

TEST(Reference, RefusesWhatItCannotLayOut) {
  EXPECT_EQ(toString(build("i32", {}, "").takeError()),
            "kernel 'k' takes 1 arguments, but 0 were given");
  EXPECT_EQ(toString(build("i32", {Bytes(8)}, "").takeError()),
            "argument 0 of kernel 'k' takes 4 bytes, but 8 were given");
  EXPECT_EQ(toString(build("", {}, "", 300).takeError()),
            "code object version 3 is not 4, 5 or 6");
  EXPECT_EQ(toString(build("[17179869184 x i8]", {{}}, "").takeError()),
            "the arguments of kernel 'k' exceed the limit of 16777216 bytes");
}

static const char *const source = R"(
  define amdgpu_kernel void @k(i8 %a, ptr addrspace(1) %out, i64 %unused, i32 %b) {
    %wide = sext i8 %a to i32
    %sum = add i32 %wide, %b
    %at = getelementptr i32, ptr addrspace(1) %out, i32 1
    store i32 %sum, ptr addrspace(1) %at
    ret void
  })";

/// The same kernel with its segment tiled as kabi lowers it.
static const char *const packed = R"(
  define amdgpu_kernel void @k.packed(ptr addrspace(1) inreg %out,
                                      ptr addrspace(4) byref([8 x i8]) align 8 %rest) {
    %segment = call ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr()
    %tail = getelementptr i8, ptr addrspace(4) %segment, i32 8
    %words = load <2 x i32>, ptr addrspace(4) %tail, align 8
    %b = extractelement <2 x i32> %words, i32 0
    %word = extractelement <2 x i32> %words, i32 1
    %a = trunc i32 %word to i8
    %wide = sext i8 %a to i32
    %sum = add i32 %wide, %b
    %at = getelementptr i32, ptr addrspace(1) %out, i32 1
    store i32 %sum, ptr addrspace(1) %at
    ret void
  })";

TEST(Reference, ComparisonCatchesOneMisplacedByte) {
  DeviceMemory initial;
  uint64_t out = initial.allocate("out", Bytes(8));
  DeviceMemory expected = initial, actual = initial;
  cantFail(runReference(parse(source), "k",
                        {Bytes{0xfd}, bytesOf(out), Bytes(8), bytesOf(1)}, {},
                        expected));
  Kernel kernel = cantFail(Kernel::compile(parse(packed), "k.packed"));
  cantFail(kernel.run({}, bytesOf(out, 1, 0x00fd), actual));
  EXPECT_TRUE(compare(expected, actual).empty());

  actual = initial;
  cantFail(kernel.run({}, bytesOf(out, 1, 0xfd00), actual));
  std::vector<Mismatch> mismatches = compare(expected, actual);
  ASSERT_EQ(mismatches.size(), 1U);
  EXPECT_EQ(mismatches[0].str(),
            "buffer 'out' at offset 4: expected 0xfffffffe, "
            "found 0x00000001 (4 bytes differ)");
  EXPECT_EQ(toString(kernel.run({}, bytesOf(out, 1), actual)),
            "cannot launch kernel 'k.packed': its parameters take 16 bytes, "
            "but the kernarg segment has 12");
}

TEST(Reference, PreloadedHiddenParametersReadTheImplicitBlock) {
  DeviceMemory memory;
  uint64_t out = memory.allocate("out", Bytes(4));
  Launch launch;
  launch.gridSize = {3, 1, 1};
  cantFail(runReference(parse(R"(
    define amdgpu_kernel void @k(ptr %out, i8 %tag, i32 inreg "amdgpu-hidden-argument" %count) {
      store i32 %count, ptr %out
      ret void
    })"),
                        "k", {bytesOf(out), Bytes(1)}, launch, memory));
  EXPECT_EQ(memory.getBytes(out).vec(), bytesOf(3));
}

TEST(DeviceMemory, OnlyAVariableMayBeMissingOnOneSide) {
  DeviceMemory empty, full;
  full.defineVariable("@counter", 0x1000, Bytes(4), /*internal=*/false);
  EXPECT_TRUE(compare(full, empty).empty());
  uint64_t data = full.allocate("data", Bytes{7});
  EXPECT_EQ(compare(empty, full).at(0).str(),
            "buffer 'data' at offset 0: expected nothing, found 0x07 (1 byte "
            "differs)");
  EXPECT_TRUE(full.getBytes(data + 1).empty());
}

TEST(DeviceMemory, OnlyVariablesThatTheHostCanSeeAreCompared) {
  Kernel kernel = cantFail(Kernel::compile(parse(R"(
    @hidden = internal addrspace(1) global i32 0
    @visible = addrspace(1) global i32 0
    define amdgpu_kernel void @k(i32 %value) {
      store i32 %value, ptr addrspace(1) @hidden
      store i32 %value, ptr addrspace(1) @visible
      ret void
    })"),
                                           "k"));
  DeviceMemory first, second;
  cantFail(kernel.run({}, bytesOf(1), first));
  cantFail(kernel.run({}, bytesOf(2), second));
  std::vector<Mismatch> mismatches = compare(first, second);
  ASSERT_EQ(mismatches.size(), 1U);
  EXPECT_EQ(mismatches[0].buffer, "@visible");
}

TEST(Kernel, ThreadsCompileAndShareKernels) {
  Kernel shared = cantFail(Kernel::compile(parse(packed), "k.packed"));
  auto work = [&](int seed) {
    for (int value = seed; value < seed + 10; ++value) {
      DeviceMemory expected;
      uint64_t out = expected.allocate("out", Bytes(8));
      DeviceMemory actual = expected;
      cantFail(runReference(parse(source), "k",
                            {Bytes{2}, bytesOf(out), Bytes(8), bytesOf(value)},
                            {}, expected));
      cantFail(shared.run({}, bytesOf(out, value, 2), actual));
      EXPECT_EQ(actual.getBytes(out).vec(), bytesOf(0, value + 2));
      EXPECT_TRUE(compare(expected, actual).empty());
    }
  };
  std::thread first(work, 100), second(work, 200);
  work(300);
  first.join();
  second.join();
}
