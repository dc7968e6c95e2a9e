//===- CutTest.cpp - Cutting a kernel, and splicing it again --------------===//

#include "kabi/LLVMIR/Cut.h"
#include "kabi/LLVMIR/Splice.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace kabi;

namespace {
struct CutTest : testing::Test {
  LLVMContext context;
  SMDiagnostic error;
  std::unique_ptr<Module> module = parseAssemblyString(R"(
    define amdgpu_kernel void @k(ptr addrspace(4) byref([64 x i32]) %table,
                                 ptr addrspace(1) %out, i32 %n, i32 %d) {
      %lane = call i32 @llvm.amdgcn.workitem.id.x()
      %inside = icmp ult i32 %lane, 4
      br i1 %inside, label %work, label %end
    work:
      %row = getelementptr inbounds i8, ptr addrspace(4) %table, i64 32
      %at = getelementptr inbounds i32, ptr addrspace(4) %row, i32 %lane
      %v = load i32, ptr addrspace(4) %at
      %scaled = mul nsw i32 %n, 3
      %quotient = udiv i32 %scaled, %d
      %sum = add i32 %v, %quotient
      store i32 %sum, ptr addrspace(1) %out
      br label %end
    end:
      ret void
    })",
                                                       error, context);
  Function &kernel = *module->getFunction("k");
  Cut cut = cutKernel(kernel);
};
} // namespace

TEST_F(CutTest, TakesWhatCannotTrapInOrderOfNeed) {
  ASSERT_EQ(cut.operands.size(), 4u);
  EXPECT_EQ(cut.reads.at(cut.operands[0]),
            ConstantRange(APInt(64, 0), APInt(64, 16)));
  EXPECT_EQ(cut.operands[1]->getName(), "scaled");
  EXPECT_EQ(cut.operands[2]->getName(), "d");
  EXPECT_EQ(cut.operands[3]->getName(), "out");
  EXPECT_FALSE(verifyModule(*module, &errs()));
}

TEST_F(CutTest, SplicingPutsArithmeticBack) {
  auto *scaled = cast<Instruction>(cut.operands[1]);
  spliceBody(*CallInst::Create(cut.body, cut.operands, "",
                               kernel.front().getTerminator()->getIterator()),
             /*kept=*/{}, /*isAlone=*/true);
  EXPECT_EQ(scaled->getParent()->getName(), "work");
  EXPECT_EQ(scaled->getFunction(), &kernel);
  EXPECT_FALSE(verifyModule(*module, &errs()));
}
