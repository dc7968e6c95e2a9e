//===- FaultTest.cpp - Faults and refusals --------------------------------===//

#include "Harness.h"

using namespace kabi::exec;
using namespace kabi::exec::test;

using Faults = KernelTest;
using Refusals = KernelTest;

TEST_F(Faults, NameTheWorkItemTheBufferAndTheInstruction) {
  useOneGroup(8);
  EXPECT_EQ(execute(R"(%at = getelementptr i32, ptr addrspace(1) %out, i32 %id
                       %v = load i32, ptr addrspace(1) %at)"),
            "kernel 'k', group (0,0,0), work-item (4,0,0): read of 4 bytes at "
            "offset 16 of buffer 'out' (16 bytes) is out of bounds; at '%v = "
            "load' in block 'entry' in @k");
}

TEST_F(Faults, EveryKindOfAccessIsChecked) {
  for (const char *access :
       {"load i64, ptr addrspace(1) %p, align 4",
        "store {i32, i8} zeroinitializer, ptr addrspace(1) %p",
        "atomicrmw add ptr addrspace(1) %p, i64 1 monotonic",
        "cmpxchg ptr addrspace(1) %p, i64 1, i64 2 monotonic monotonic",
        "call void @llvm.memset(ptr addrspace(1) %p, i8 0, i64 -1, i1 false)",
        "call void @llvm.memcpy(ptr addrspace(1) %p, ptr addrspace(1) %out, "
        "i32 5, i1 false)",
        "call void @llvm.memmove(ptr addrspace(1) %out, ptr addrspace(1) %p, "
        "i32 5, i1 false)"})
    expectError("%p = getelementptr i8, ptr addrspace(1) %out, i32 12 " +
                    std::string(access),
                "offset 12 of buffer 'out' (16 bytes) is out of bounds");
  expectError("call void @put(i32 -1, i32 0)", "offset -4 of buffer 'out'");
  expectError("load i8, ptr null", "address 0x0 is out of bounds");
  expectError("%p = getelementptr i8, ptr addrspace(1) %out, i32 4 "
              "load i64, ptr addrspace(1) %p, align 8",
              "lacks its stated alignment of 8");
}

TEST_F(Faults, TheKernargSegmentIsBoundedAndReadOnly) {
  attributes = R"("amdgpu-no-implicitarg-ptr")";
  std::string segment =
      "%p = call ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr() ";
  EXPECT_EQ(execute(segment + "load <2 x i32>, ptr addrspace(4) %p"), "");
  expectError(segment + "load <3 x i32>, ptr addrspace(4) %p",
              "read of 12 bytes at offset 0 of the kernarg segment (8 bytes) "
              "is out of bounds");
  expectError(segment + "%flat = addrspacecast ptr addrspace(4) %p to ptr "
                        "store i8 0, ptr %flat",
              "the kernarg segment (8 bytes) is to read-only memory");
  expectError("call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()",
              "has the attribute amdgpu-no-implicitarg-ptr");
}

TEST_F(Faults, OnlyTheXIdsSurviveTheirDenial) {
  attributes = R"("amdgpu-no-workitem-id-x" "amdgpu-no-workgroup-id-x"
                  "amdgpu-no-workgroup-id-y")";
  EXPECT_EQ(execute("call i32 @llvm.amdgcn.workgroup.id.x()"), "");
  expectError("call i32 @llvm.amdgcn.workgroup.id.y()",
              "has the attribute amdgpu-no-workgroup-id-y");
}

TEST_F(Faults, LdsAndScratchAreNotGlobal) {
  definitions = "@cell = addrspace(3) global i32 poison";
  std::string promote = " %g = addrspacecast ptr %flat to ptr addrspace(1) "
                        "load i32, ptr addrspace(1) %g";
  expectError("%flat = addrspacecast ptr addrspace(3) @cell to ptr" + promote,
              "global pointer, which cannot reach LDS");
  expectError("%slot = alloca i32, addrspace(5) "
              "%flat = addrspacecast ptr addrspace(5) %slot to ptr" +
                  promote,
              "global pointer, which cannot reach scratch");
}

TEST_F(Faults, LdsAndScratchAreBounded) {
  definitions = R"(
    @cell = addrspace(3) global i32 poison
    define ptr addrspace(5) @leak() {
      %slot = alloca i32, addrspace(5)
      ret ptr addrspace(5) %slot
    })";
  expectError("load i64, ptr addrspace(3) @cell",
              "LDS variable '@cell' (4 bytes) is out of bounds");
  expectError("load i8, ptr addrspace(3) null",
              "dynamic LDS (0 bytes) is out of bounds");
  expectError("%p = alloca i32, addrspace(5)  load i64, ptr addrspace(5) %p",
              "scratch address 64 is out of bounds");
  expectError(
      "%p = call ptr addrspace(5) @leak()  load i8, ptr addrspace(5) %p",
      "scratch address 64 is out of bounds");
  expectError("alloca i64, i64 -1, addrspace(5)", "scratch exceeds the limit");
}

TEST_F(Faults, ControlFlowAndDivision) {
  definitions = "define void @again() { call void @again()  ret void }";
  expectError("call void @llvm.trap()", "the kernel trapped");
  expectError("unreachable  rest:", "unreachable code was reached");
  expectError("urem i32 1, %id", "division by zero");
  expectError("sdiv <2 x i8> splat (i8 1), <i8 1, i8 0>", "division by zero");
  expectError("%m = sub i32 %id, 1  sdiv i32 -2147483648, %m",
              "signed division overflows");
  expectError("call void @again()", "the recursion is too deep");
  expectError("call void null()", "not a function of the call's type");
  expectError("call void @again(i32 1)", "not a function of the call's type");
}

TEST_F(Faults, StepLimit) {
  launch.stepLimit = 1000;
  expectError("br label %a  a: br label %a  rest:", "limit of 1000 steps");
  expectError(
      "br i1 true, label %a, label %b  a: br label %b  b: br label %a  rest:",
      "limit of 1000 steps");
  launch.gridSize = {UINT32_MAX, UINT32_MAX, 1};
  expectError("", "limit of 1000 steps");
}

TEST_F(Faults, BarrierDeadlock) {
  useOneGroup(2);
  expectError("call void @llvm.amdgcn.s.barrier.wait(i16 -1)",
              "barrier deadlock: it waits without having signalled");
  expectError(R"(
    %odd = trunc i32 %id to i1
    br i1 %odd, label %a, label %b
    a: call void @llvm.amdgcn.s.barrier()  ret void
    b: call void @llvm.amdgcn.s.barrier())",
              "barrier deadlock: other lanes of the wave wait at another");
}

TEST_F(Refusals, NameTheConstruct) {
  definitions = R"(
    declare void @missing()
    declare float @__ocml_j0_f32(float)
    declare float @__ocml_sin_f32(float, float)
    define void @variadic(...) { ret void }
    define void @scalable(ptr byval(<vscale x 1 x i8>) %p) { ret void }
    @extern = external addrspace(1) global i32
    @huge = addrspace(1) global [4294967296 x i8] zeroinitializer
    @preset = addrspace(3) global i32 1
    !0 = !{!"m0"})";
  std::pair<const char *, const char *> cases[] = {
      {"call void @missing()", "undefined function 'missing' is not supported"},
      {"call float @__ocml_j0_f32(float 0.0)", "'__ocml_j0_f32'"},
      {"call float @__ocml_sin_f32(float 0.0, float 0.0)", "'__ocml_sin_f32'"},
      {"call i64 @llvm.amdgcn.s.memtime()",
       "intrinsic 'llvm.amdgcn.s.memtime'"},
      {"call void asm \"s_nop 0\", \"\"()", "inline assembly 's_nop 0'"},
      {"call i32 @llvm.read_register.i32(metadata !0)", "register 'm0'"},
      {"call void (...) @variadic(i32 1)", "a variadic function"},
      {"call void @llvm.amdgcn.s.barrier.signal(i32 -3)",
       "a barrier other than"},
      {"load i32, ptr addrspace(1) @extern", "undefined variable '@extern'"},
      {"load i8, ptr addrspace(1) @huge", "variable '@huge' of more than"},
      {"load i32, ptr addrspace(3) @preset", "LDS variable '@preset'"},
      {"load i32, ptr addrspace(7) null", "an access in address space 7"},
      {"addrspacecast ptr null to ptr addrspace(9)", "address space 0 to 9"},
      {"load [100000 x i8], ptr null", "more than 16384 scalars"},
      {"load <vscale x 2 x i8>, ptr null", "type '<vscale x 2 x i8>'"},
      {"%w = zext i32 %id to i512  udiv i512 %w, %w", "more than 256 bits"},
      {"sitofp i32 %id to fp128", "arithmetic on 'fp128'"},
      {"call void @scalable(ptr byval(<vscale x 1 x i8>) null)", "scalable"},
      {"va_arg ptr null, i32", "instruction 'va_arg'"},
      {"%a = add i32 %b, 1  %b = add i32 1, 1", "function 'k' is invalid"},
      {"br i1 true, label %a, label %b  a: br label %b "
       "b: call void @llvm.amdgcn.wave.barrier()  br label %a  rest:",
       "irreducible control flow"},
  };
  for (auto [body, message] : cases)
    expectError(body, message);
  EXPECT_EQ(execute(""), "") << "only what the kernel reaches matters";
}

TEST_F(Refusals, LaunchesThatTheKernelForbids) {
  launch.gridSize = {100, 1, 1};
  launch.groupSize = {64, 1, 1};
  attributes = R"("uniform-work-group-size"="true")";
  expectError("", "64 does not divide 100");
  attributes = R"("amdgpu-flat-work-group-size"="1,32")";
  expectError("", "allows 32 work-items in a group, not 64");
  attributes = "!reqd_work_group_size !{i32 8, i32 8, i32 1}";
  expectError("", "requires groups of 8x8x1");
  attributes = "";
  launch.dynamicLdsSize = UINT32_MAX;
  expectError("", "dynamic LDS exceeds");
  launch.groupSize = {64, 0, 1};
  expectError("", "1 to 1024 work-items");
}

TEST_F(Refusals, WrongModuleOrName) {
  auto compile = [](const char *text) {
    return toString(Kernel::compile(parse(text), "k").takeError());
  };
  EXPECT_EQ(compile("define void @k() { ret void }"),
            "the module defines no kernel 'k'");
  EXPECT_EQ(compile("target triple = \"x86_64-linux\""),
            "the module is for 'x86_64-linux', not amdgcn-amd-amdhsa");
}
