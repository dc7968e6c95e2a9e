//===- ValueTest.cpp - Parameters, pointers and arithmetic ----------------===//

#include "Harness.h"

using namespace kabi::exec;
using namespace kabi::exec::test;

using Values = KernelTest;

TEST_F(Values, NarrowParametersIgnoreTheirNeighbours) {
  addArgument("i8 inreg range(i8 0, 3) %mode", {2});
  addArgument("i8 inreg signext %bias", {0xfd});
  addArgument("i1 zeroext %flag", {1});
  addArgument("i16 signext %step", bytesOf<int16_t>(-300));
  addArgument("i24 %odd", {0xff, 0xff, 0xff});
  EXPECT_EQ(run(R"(
    %a = zext i8 %mode to i32     call void @put(i32 0, i32 %a)
    %b = sext i8 %bias to i32     call void @put(i32 1, i32 %b)
    %c = zext i1 %flag to i32     call void @put(i32 2, i32 %c)
    %d = sext i16 %step to i32    call void @put(i32 3, i32 %d)
    %e = zext i24 %odd to i32     call void @put(i32 4, i32 %e))",
                5),
            (Words{2, -3, 1, -300, 0xffffff}));
}

TEST_F(Values, AggregatesUseTheGpuLayout) {
  // On x86-64 the i128 would be at 16 and the LDS pointer 8 bytes wide.
  addArgument("{ptr addrspace(3), i32, i128, <3 x i16>, <4 x i4>} %s",
              bytesOf(1, 2, int64_t(3), int64_t(4), 5, 6, uint16_t(0x4321),
                      uint16_t(0), 0));
  EXPECT_EQ(run(R"(
    %a = extractvalue {ptr addrspace(3), i32, i128, <3 x i16>, <4 x i4>} %s, 1
    %w = extractvalue {ptr addrspace(3), i32, i128, <3 x i16>, <4 x i4>} %s, 2
    %v = extractvalue {ptr addrspace(3), i32, i128, <3 x i16>, <4 x i4>} %s, 3
    %n = extractvalue {ptr addrspace(3), i32, i128, <3 x i16>, <4 x i4>} %s, 4
    %q = udiv i128 %w, 18446744073709551615
    %b = trunc i128 %q to i32
    %v2 = extractelement <3 x i16> %v, i32 2
    %c = zext i16 %v2 to i32
    %n2 = extractelement <4 x i4> %n, i32 %a
    %d = zext i4 %n2 to i32
    %r = shufflevector <4 x i4> %n, <4 x i4> splat (i4 7), <3 x i32> <i32 3, i32 4, i32 0>
    %at = getelementptr i32, ptr addrspace(1) %out, i32 4
    store <3 x i4> %r, ptr addrspace(1) %at
    call void @put(i32 0, i32 %a)  call void @put(i32 1, i32 %b)
    call void @put(i32 2, i32 %c)  call void @put(i32 3, i32 %d))",
                5),
            (Words{2, 4, 6, 3, 0x174}));
}

TEST_F(Values, ArrayValueIsIndexedThroughScratch) {
  useOneGroup(4);
  addArgument("[5 x i32] %squares", bytesOf(0, 1, 4, 9, 16));
  EXPECT_EQ(run(R"(
    %copy = alloca [5 x i32], addrspace(5)
    store [5 x i32] %squares, ptr addrspace(5) %copy
    %at = getelementptr [5 x i32], ptr addrspace(5) %copy, i32 0, i32 %id
    %v = load i32, ptr addrspace(5) %at
    call void @put(i32 %id, i32 %v))",
                4),
            (Words{0, 1, 4, 9}));
}

TEST_F(Values, EachLaneHasItsOwnCopyOfAByrefTable) {
  useOneGroup(4);
  addArgument("ptr addrspace(4) byref([4 x i32]) %table",
              bytesOf(0, 30, 60, 90));
  EXPECT_EQ(run(R"(
    %copy = alloca [4 x i32], addrspace(5)
    %flat = addrspacecast ptr addrspace(5) %copy to ptr
    call void @llvm.memcpy(ptr %flat, ptr addrspace(4) %table, i64 16, i1 false)
    %mine = add i32 %id, 1000
    %second = getelementptr i32, ptr %flat, i32 1
    store i32 %mine, ptr %second
    call void @llvm.amdgcn.s.barrier()
    %at = getelementptr i32, ptr %flat, i32 %id
    %v = load i32, ptr %at
    call void @put(i32 %id, i32 %v))",
                4),
            (Words{0, 1001, 60, 90}));
}

TEST_F(Values, PointersTravelInStructsAndBuffers) {
  uint64_t row = memory.allocate("row", bytesOf(40));
  uint64_t rows = memory.allocate("rows", bytesOf(row));
  Bytes job = bytesOf(2, 0, rows);
  addArgument("ptr addrspace(4) byref({i32, ptr}) align 64 %job", job);
  run(R"(
    %add = load i32, ptr addrspace(4) %job, align 64
    %field = getelementptr {i32, ptr}, ptr addrspace(4) %job, i32 0, i32 1
    %rows = load ptr, ptr addrspace(4) %field
    %row = load ptr, ptr %rows
    atomicrmw add ptr %row, i32 %add monotonic)",
      1);
  EXPECT_EQ(getWords(row), Words{42});
}

TEST_F(Values, FlatPointersKeepTheirSpaceAndNull) {
  definitions = "@cell = addrspace(3) global i32 poison";
  addArgument("ptr %table", bytesOf(memory.allocate("table", Bytes(8))));
  EXPECT_EQ(run(R"(
    store i32 99, ptr addrspace(3) @cell
    store ptr addrspacecast (ptr addrspace(3) @cell to ptr), ptr %table
    %p = load ptr, ptr %table
    %v = load i32, ptr %p
    %shared = call i1 @llvm.amdgcn.is.shared(ptr %p)
    %private = call i1 @llvm.amdgcn.is.private(ptr %p)
    %s = zext i1 %shared to i32
    %t = zext i1 %private to i32
    %null = addrspacecast ptr null to ptr addrspace(5)
    %n = ptrtoint ptr addrspace(5) %null to i32
    %back = addrspacecast ptr addrspace(5) %null to ptr
    %isNull = icmp eq ptr %back, null
    %b = zext i1 %isNull to i32
    call void @put(i32 0, i32 %v)  call void @put(i32 1, i32 %s)
    call void @put(i32 2, i32 %t)  call void @put(i32 3, i32 %n)
    call void @put(i32 4, i32 %b))",
                5),
            (Words{99, 1, 0, -1, 1}));
}

TEST_F(Values, VariablesPersistAndMayPointToOneAnother) {
  definitions = R"(
    @steps = addrspace(4) constant [2 x i32] [i32 5, i32 7]
    @state = addrspace(1) global {i8, ptr addrspace(4), i32} {i8 0,
      ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @steps, i32 1), i32 100})";
  const char *body = R"(
    %p = load ptr addrspace(4), ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @state, i32 8)
    %step = load i32, ptr addrspace(4) %p
    %old = atomicrmw add ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @state, i32 16), i32 %step monotonic
    call void @put(i32 0, i32 %old))";
  EXPECT_EQ(run(body, 1), Words{100});
  EXPECT_EQ(run(body, 1), Words{107});
  const auto &[address, variable] = *memory.getBuffers().begin();
  EXPECT_EQ(variable.name, "@state");
  EXPECT_EQ(getWords(address)[4], 114);
}

TEST_F(Values, CallsMayRecurseBeIndirectAndCopy) {
  definitions = R"(
    @table = addrspace(4) constant [1 x ptr] [ptr @factorial]
    define i32 @factorial(i32 %n) {
      switch i32 %n, label %more [i32 0, label %done]
    more:
      %m = sub i32 %n, 1
      %f = call i32 @factorial(i32 %m)
      %r = mul i32 %f, %n
      ret i32 %r
    done:
      ret i32 1
    }
    define [6 x i32] @spoil(ptr addrspace(5) byval(i32) %p) {
      %v = load i32, ptr addrspace(5) %p
      store i32 0, ptr addrspace(5) %p
      %r = insertvalue [6 x i32] zeroinitializer, i32 %v, 5
      ret [6 x i32] %r
    })";
  EXPECT_EQ(run(R"(
    %callee = load ptr, ptr addrspace(4) @table
    %f = call i32 %callee(i32 5)
    %slot = alloca i32, addrspace(5)
    store i32 %f, ptr addrspace(5) %slot
    %all = call [6 x i32] @spoil(ptr addrspace(5) byval(i32) %slot)
    %last = extractvalue [6 x i32] %all, 5
    %kept = load i32, ptr addrspace(5) %slot
    call void @put(i32 0, i32 %last)  call void @put(i32 1, i32 %kept))",
                2),
            (Words{120, 120}));
}

TEST_F(Values, MovedFloatsKeepSignallingNans) {
  addArgument("<2 x bfloat> %b", bytesOf(0x7f81'ff82));
  EXPECT_EQ(run(R"(
    %first = icmp eq i32 %id, 0
    %v = select i1 %first, <2 x bfloat> %b, <2 x bfloat> zeroinitializer
    %n = fneg <2 x bfloat> %v
    store <2 x bfloat> %n, ptr addrspace(1) %out)",
                1),
            Words{int32_t(0xff81'7f82)});
}

TEST_F(Values, Expressions) {
  definitions = R"(declare float @__ocml_pow_f32(float, float)
                   declare i32 @__ocml_isinf_f64(double))";
  addArgument("float %two", bytesOf(2.0F));
  addArgument("i32 %five", bytesOf(5));
  std::pair<const char *, int32_t> cases[] = {
      {"%f = call float @__ocml_pow_f32(float %two, float 3.0)", 0x41000000},
      {"%f = call float @llvm.amdgcn.rcp(float %two)", 0x3f000000},
      {"%f = call float @llvm.amdgcn.log(float %two)", 0x3f800000},
      {"%f = call float @llvm.amdgcn.sin(float 0.25)", 0x3f800000},
      {"%f = call float @llvm.amdgcn.fmed3(float 9.0, float 1.0, float %two)",
       0x40000000},
      {"%f = call float @llvm.ldexp(float %two, i32 %five)", 0x42800000},
      {"%f = call float @llvm.copysign(float %two, float -0.0)", 0xc0000000},
      {"%f = call float @llvm.fmuladd(float %two, float 3.0, float 1.0)",
       0x40e00000},
      {"%f = call float @llvm.vector.reduce.fmax(<2 x float> <float "
       "0x7FF8000000000000, float 1.0>)",
       0x3f800000},
      {"%d = call double @llvm.amdgcn.trig.preop(double 1.0, i32 0) "
       "%f = fptrunc double %d to float",
       0x3f22f983},
      {"%f = frem float 7.0, %two", 0x3f800000},
      {"%f = sitofp i32 %five to float", 0x40a00000},
      {"%h = fptrunc float %two to half  %s = fdiv half %h, 3.0  %f = fpext "
       "half %s to float",
       0x3f2aa000},
      {"%h = uitofp i32 257 to bfloat  %f = fpext bfloat %h to float",
       0x43800000},
      {"%p = call {float, i32} @llvm.frexp(float %two)  %i = extractvalue "
       "{float, i32} %p, 1",
       2},
      {"%i = call i32 @__ocml_isinf_f64(double 0x7FF0000000000000)", 1},
      {"%c = call i1 @llvm.is.fpclass(float %two, i32 256)  %i = sext i1 %c to "
       "i32",
       -1},
      {"%i = fptosi float -2.5 to i32", -2},
      {"%i = srem i32 -13, %five", -3},
      {"%i = call i32 @llvm.fshl(i32 1, i32 -1, i32 %five)", 63},
      {"%i = call i32 @llvm.ctlz(i32 %five, i1 true)", 29},
      {"%i = call i32 @llvm.ucmp.i32(i32 %five, i32 6)", -1},
      {"%i = call i32 @llvm.vector.reduce.smin(<3 x i32> <i32 4, i32 -7, i32 "
       "1>)",
       -7},
      {"%p = call {i32, i1} @llvm.umul.with.overflow(i32 -1, i32 %five)  %c = "
       "extractvalue {i32, i1} %p, 1  %i = zext i1 %c to i32",
       1},
      {"%v = bitcast i48 u0x665544332211 to <2 x i24>  %e = extractelement <2 "
       "x i24> %v, i32 1  %i = zext i24 %e to i32",
       0x665544},
      {"%i = call i32 asm \"\", \"=v,0\"(i32 %five)", 5},
      {"%i = freeze i32 poison", 0xcdcdcdcd},
  };
  for (auto [code, expected] : cases) {
    std::string value = std::strstr(code, "%f =") ? "float %f" : "i32 %i";
    EXPECT_EQ(run(code + (" store " + value + ", ptr addrspace(1) %out"), 1),
              Words{expected})
        << code;
  }
}

TEST_F(Values, BufferResourcesMaskLanesOutOfRange) {
  useOneGroup(4);
  addArgument("ptr addrspace(1) %in",
              bytesOf(memory.allocate("in", bytesOf(7, 8))));
  EXPECT_EQ(run(R"(
    %from = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 0, i64 8, i32 159744)
    %to = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %out, i16 0, i64 12, i32 159744)
    %at = mul i32 %id, 4
    %v = call i32 @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %from, i32 %at, i32 0, i32 0)
    %w = add i32 %v, 1
    call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %w, ptr addrspace(8) %to, i32 %at, i32 0, i32 0))",
                4),
            (Words{8, 9, 1, 0}));
}
