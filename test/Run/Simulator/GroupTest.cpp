//===- GroupTest.cpp - Grids, barriers, atomics and waves -----------------===//

#include "Harness.h"

using namespace kabi::exec;
using namespace kabi::exec::test;

using Groups = KernelTest;

TEST_F(Groups, PartialGroupsRunOnlyTheirWorkItems) {
  launch.gridSize = {3, 1, 3};
  launch.groupSize = {2, 1, 2};
  definitions = R"(declare i64 @__ockl_get_global_linear_id()
                   declare i64 @__ockl_get_local_size(i32)
                   declare i64 @__ockl_get_num_groups(i32))";
  EXPECT_EQ(run(R"(
    %linear = call i64 @__ockl_get_global_linear_id()
    %width = call i64 @__ockl_get_local_size(i32 0)
    %groups = call i64 @__ockl_get_num_groups(i32 2)
    %z = call i32 @llvm.amdgcn.workitem.id.z()
    %gz = call i32 @llvm.amdgcn.workgroup.id.z()
    %w = trunc i64 %width to i32     %w1 = mul i32 %w, 1000
    %g = trunc i64 %groups to i32    %g1 = mul i32 %g, 100
    %gz1 = mul i32 %gz, 10
    %a = add i32 %w1, %g1   %b = add i32 %a, %gz1   %c = add i32 %b, %z
    %at = getelementptr i32, ptr addrspace(1) %out, i64 %linear
    atomicrmw add ptr addrspace(1) %at, i32 %c monotonic)",
                9),
            (Words{2200, 2200, 1200, 2201, 2201, 1201, 2210, 2210, 1210}));
}

TEST_F(Groups, PacketAndHiddenFieldsAgree) {
  launch.gridSize = {192, 1, 1};
  launch.groupSize = {64, 1, 1};
  addArgument("i32 %tag", bytesOf(1));
  std::string body = R"(
    %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
    %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
    %p = getelementptr i8, ptr addrspace(4) %packet, i32 4
    %q = getelementptr i8, ptr addrspace(4) %block, i32 12
    %a = load i16, ptr addrspace(4) %p   %a32 = zext i16 %a to i32
    %b = load i16, ptr addrspace(4) %q   %b32 = zext i16 %b to i32
    %sum = add i32 %b32, %tag
    call void @put(i32 0, i32 %a32)  call void @put(i32 1, i32 %sum))";
  EXPECT_EQ(run(body, 2), (Words{64, 65}));
}

TEST_F(Groups, TreeReductionInEachKindOfLds) {
  launch.gridSize = {384, 1, 1};
  launch.groupSize = {128, 1, 1};
  launch.dynamicLdsSize = 528;
  definitions = R"(@static = addrspace(3) global [128 x i32] poison
                   @dynamic = external addrspace(3) global [0 x i32])";
  addArgument("ptr addrspace(3) %argument", bytesOf(16));
  for (std::string lds : {"@static", "@dynamic", "%argument"})
    for (std::string barrier :
         {"call void @llvm.amdgcn.s.barrier()",
          "call void @llvm.amdgcn.s.barrier.signal(i32 -1) "
          "call void @llvm.amdgcn.s.barrier.wait(i16 -1)"})
      EXPECT_EQ(run("%mine = getelementptr i32, ptr addrspace(3) " + lds +
                        R"(, i32 %id
          %group = call i32 @llvm.amdgcn.workgroup.id.x()
          %first = add i32 %id, %group
          store i32 %first, ptr addrspace(3) %mine
          br label %loop
        loop:
          %span = phi i32 [64, %entry], [%half, %add]
          fence syncscope("workgroup") release
          )" + barrier + R"(
          %active = icmp ult i32 %id, %span
          br i1 %active, label %add, label %done
        add:
          %other = getelementptr i32, ptr addrspace(3) %mine, i32 %span
          %a = load i32, ptr addrspace(3) %mine
          %b = load i32, ptr addrspace(3) %other
          %sum = add i32 %a, %b
          store i32 %sum, ptr addrspace(3) %mine
          call void @put(i32 %group, i32 %sum)
          %half = lshr i32 %span, 1
          br label %loop
        done:)",
                    3),
                (Words{8128, 8256, 8384}))
          << lds << ' ' << barrier;
}

TEST_F(Groups, LdsDoesNotCarryOverToTheNextGroup) {
  launch.gridSize = {2, 1, 1};
  definitions = "@cell = addrspace(3) global i32 poison";
  EXPECT_EQ(run(R"(
    %old = atomicrmw xchg ptr addrspace(3) @cell, i32 1 monotonic
    call void @put(i32 0, i32 %old))",
                1),
            Words{int32_t(0xcdcdcdcd)});
}

TEST_F(Groups, Atomics) {
  useOneGroup(10);
  EXPECT_EQ(run(R"(
    %p1 = getelementptr i32, ptr addrspace(1) %out, i32 1
    %p2 = getelementptr i32, ptr addrspace(1) %out, i32 2
    %p3 = getelementptr i32, ptr addrspace(1) %out, i32 3
    %p4 = getelementptr i32, ptr addrspace(1) %out, i32 4
    %real = uitofp i32 %id to float
    atomicrmw fadd ptr addrspace(1) %out, float 0.5 monotonic
    atomicrmw fmax ptr addrspace(1) %p1, float %real monotonic
    atomicrmw uinc_wrap ptr addrspace(1) %p2, i32 3 monotonic
    %swap = cmpxchg ptr addrspace(1) %p3, i32 0, i32 77 seq_cst monotonic
    %won = extractvalue {i32, i1} %swap, 1
    %one = zext i1 %won to i32
    atomicrmw add ptr addrspace(1) %p4, i32 %one monotonic)",
                5),
            (Words{0x40a00000, 0x41100000, 2, 77, 1}));
}

TEST_F(Groups, WaveSizeFollowsTheChip) {
  useOneGroup(70);
  std::string body = R"(
    %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
    %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
    %first = call i32 @llvm.amdgcn.readfirstlane(i32 %id)
    %hundreds = mul i32 %first, 100
    %v = add i32 %hundreds, %lane
    call void @put(i32 %id, i32 %v))";
  Words wide = run(body, 70);
  EXPECT_EQ((Words{wide[40], wide[69]}), (Words{40, 6405}));
  attributes = R"("target-cpu"="gfx1100")";
  EXPECT_EQ(run(body, 70)[40], 3208);
  attributes = "";
  expectError(body, "llvm.amdgcn.mbcnt.lo without a known wave size");
}

TEST_F(Groups, LanesReconvergeAfterBranchesAndIterations) {
  useOneGroup(4);
  definitions = R"(
    define i32 @active() convergent {
      %mask = call i32 @llvm.amdgcn.ballot(i1 true)
      ret i32 %mask
    })";
  // Lane n runs n + 1 iterations, and votes in those whose parity is its own.
  EXPECT_EQ(run(R"(
      br label %loop
    after:
      %all = call i32 @active()
      %high = shl i32 %all, 16
      %result = or i32 %high, %votes
      call void @put(i32 %id, i32 %result)
      ret void
    loop:
      %i = phi i32 [0, %entry], [%next, %latch]
      %seen = phi i32 [0, %entry], [%votes, %latch]
      %x = xor i32 %i, %id
      %differs = trunc i32 %x to i1
      br i1 %differs, label %latch, label %vote
    vote:
      %mask = call i32 @active()
      %room = shl i32 %seen, 4
      %more = or i32 %room, %mask
      br label %latch
    latch:
      %votes = phi i32 [%seen, %loop], [%more, %vote]
      %next = add i32 %i, 1
      %last = icmp eq i32 %i, %id
      br i1 %last, label %after, label %loop
    unused:)",
                4),
            (Words{0xf0005, 0xf000a, 0xf0054, 0xf00a8}));
}

TEST_F(Groups, LanesExchangeValues) {
  useOneGroup(64);
  auto dpp = [](const char *controls) {
    return "update.dpp(i32 -1, i32 %id, " + std::string(controls) + ")";
  };
  // What lanes 0, 17 and 63 receive.
  std::pair<std::string, Words> cases[] = {
      {"readlane(i32 %id, i32 9)", {9, 9, 9}},
      {"ds.bpermute(i32 %next, i32 %id)", {1, 18, 0}},
      {"ds.swizzle(i32 %id, i32 u0x401f)", {16, 1, 47}},
      {"ds.swizzle(i32 %id, i32 u0x801b)", {3, 18, 60}},
      {"permlanex16(i32 -1, i32 %id, i32 u0x52, i32 u0x70000000, i1 0, i1 0)",
       {18, 5, 39}},
      {"icmp.i32(i32 %id, i32 3, i32 36)", {7, 7, 7}},
      {dpp("i32 u0xb1, i32 15, i32 15, i1 false"), {1, 16, 62}},
      {dpp("i32 u0x101, i32 15, i32 15, i1 true"), {1, 18, 0}},
      {dpp("i32 u0x112, i32 15, i32 15, i1 false"), {-1, -1, 61}},
      {dpp("i32 u0x122, i32 15, i32 7, i1 false"), {14, 31, -1}},
      {dpp("i32 u0x142, i32 10, i32 15, i1 false"), {-1, 15, 47}},
      {dpp("i32 u0x143, i32 15, i32 15, i1 false"), {-1, -1, 31}},
  };
  for (const auto &[operation, expected] : cases) {
    Words lanes = run("%at = mul i32 %id, 4  %next = add i32 %at, 4 "
                      "%v = call i32 @llvm.amdgcn." +
                          operation + " call void @put(i32 %id, i32 %v)",
                      64);
    EXPECT_EQ((Words{lanes[0], lanes[17], lanes[63]}), expected) << operation;
  }
}

TEST_F(Groups, PermutesWithinHalfAWaveOnGfx11) {
  attributes = R"("target-cpu"="gfx1100" "target-features"="+wavefrontsize64")";
  useOneGroup(64);
  Words lanes = run("%v = call i32 @llvm.amdgcn.ds.bpermute(i32 132, i32 %id) "
                    "call void @put(i32 %id, i32 %v)",
                    64);
  EXPECT_EQ((Words{lanes[0], lanes[63]}), (Words{1, 33}));
}
