; Narrow arguments that share one dword keep their facts to themselves.
; The range and noundef of %mode say nothing about the bytes beside it, so a
; widened load must not inherit them. The host does not extend narrow
; arguments, and padding may hold anything.
; Layout: out@0, mode@8, bias@9, flag@10, (padding@11), step@12; 14 bytes, segment 16.
; mode=2, bias=-3 (0xFD), flag=1, step=-300 (0xFED4), padding=0xAA
;   => out = [2, -3, 1, -300] as i32. Every intermediate module verifies.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @narrow(ptr addrspace(1) %out, i8 noundef range(i8 0, 3) %mode, i8 signext %bias, i1 zeroext %flag, i16 signext %step) {
  %m = zext i8 %mode to i32
  %b = sext i8 %bias to i32
  %f = zext i1 %flag to i32
  %s = sext i16 %step to i32
  %o1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  %o2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  %o3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %m, ptr addrspace(1) %out
  store i32 %b, ptr addrspace(1) %o1
  store i32 %f, ptr addrspace(1) %o2
  store i32 %s, ptr addrspace(1) %o3
  ret void
}

; RUN: %figures %s | FileCheck %s
; CHECK: preserve narrow: segment=16 {{.*}} args=(0+8 8+1 9+1 10+1 12+2)
; CHECK: reorder narrow: segment=16
; CHECK: pack narrow: segment=16

; RUN: %execute %s out='i32[4]' mode=2 bias=-3 flag=1 step=-300 | FileCheck %s --check-prefix=VALUE
; VALUE: out = {2, -3, 1, -300}

; RUN: kabi-compile --chip=gfx942 %s -o %t
; RUN: kabi-interpret %t narrow 0010000000000000 02 fd 01 aa d4fe aaaa | FileCheck %s --check-prefix=BYTES
; BYTES: 0x1000: 02 00 00 00 fd ff ff ff 01 00 00 00 d4 fe ff ff

; DEFINE: %{abi} =
; DEFINE: %{verify} = kabi-compile --chip=gfx942 --abi=%{abi} %s --emit=raised | kabi-opt -o /dev/null && \
; DEFINE:   kabi-compile --chip=gfx942 --abi=%{abi} %s --emit=kabi | kabi-opt -o /dev/null && \
; DEFINE:   kabi-compile --chip=gfx942 --abi=%{abi} %s --emit=mlir | kabi-opt -o /dev/null && \
; DEFINE:   kabi-compile --chip=gfx942 --abi=%{abi} %s --emit=llvm | opt -S | FileCheck %s --check-prefix=FACTS
; REDEFINE: %{abi} = preserve
; RUN: %{verify}
; REDEFINE: %{abi} = reorder
; RUN: %{verify}
; REDEFINE: %{abi} = pack
; RUN: %{verify}
; FACTS: define {{.*}} @narrow{{.*}}(ptr addrspace(1) {{[^,]*}}, i32 inreg %{{[0-9]+}}, i32 inreg %{{[0-9]+}})
