; A kernel that is short of registers keeps its body. One dword less, and its
; division becomes a product.
; DEFINE: %{compile} = kabi-compile - --chip=gfx942 --abi=precompute --remarks --emit=llvm 2>&1
; RUN: sed 's/CARRIED/48/g; s/PASSED/65/g' %s | %{compile} | FileCheck %s --check-prefix=ROOMY
; RUN: sed 's/CARRIED/49/g; s/PASSED/65/g' %s | %{compile} | FileCheck %s --check-prefixes=LOOP,SHORT
; RUN: sed 's/CARRIED/48/g; s/PASSED/66/g' %s | %{compile} | FileCheck %s --check-prefixes=ARGUMENTS,SHORT
; ROOMY: define
; ROOMY-NOT: udiv
; LOOP: a loop carries more than 48 dwords, so registers are short, and divisions stay
; ARGUMENTS: the kernel reads more than 68 dwords of arguments, so registers are short
; SHORT: udiv

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @kernel(ptr addrspace(1) %out, i32 %divisor, <PASSED x i32> %passed) local_unnamed_addr {
entry:
  store volatile <PASSED x i32> %passed, ptr addrspace(1) %out, align 4
  br label %loop
loop:
  %sums = phi <CARRIED x i32> [ zeroinitializer, %entry ], [ %next, %loop ]
  %terms = load volatile <CARRIED x i32>, ptr addrspace(1) %out, align 4
  %next = add <CARRIED x i32> %sums, %terms
  %rest = load volatile i32, ptr addrspace(1) %out
  %more = icmp ugt i32 %rest, 100
  br i1 %more, label %loop, label %done
done:
  store volatile <CARRIED x i32> %next, ptr addrspace(1) %out, align 4
  %quotient = udiv i32 %rest, %divisor
  store volatile i32 %quotient, ptr addrspace(1) %out
  ret void
}
