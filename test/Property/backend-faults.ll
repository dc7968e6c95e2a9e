; Stock LLVM 22 gets these kernels wrong, which is shown first.
target triple = "amdgcn-amd-amdhsa"

; The unaligned load is uniform, but goes to vector registers. There the `or` with
; -1 of its low half is dropped.
; DEFINE: %{segment} = 0010000000000000 00 0102030405060708 000000
; RUN: llvm-extract --func=filled_half %s | llc -O3 -mcpu=gfx1250 -filetype=obj -o %t.o
; RUN: kabi-interpret %t.o filled_half %{segment} 00000000 | FileCheck %s --check-prefix=STOCK
; STOCK: 0x1000: 01 02 03 04 ff 06 07 08
; RUN: kabi-compile --chip=gfx1250 %s -o %t
; RUN: kabi-interpret %t filled_half %{segment} 00000000 | FileCheck %s --check-prefix=FILLED
; FILLED: 0x1000: ff ff ff ff ff 06 07 08
define amdgpu_kernel void @filled_half(ptr addrspace(1) %out, ptr addrspace(4) byref([12 x i8]) %bytes, i32 %zero) #0 {
  %odd = getelementptr i8, ptr addrspace(4) %bytes, i64 1
  %address = getelementptr i8, ptr addrspace(4) %odd, i32 %zero
  %value = load i64, ptr addrspace(4) %address, align 1
  %filled = or i64 %value, u0xffffffffff
  store i64 %filled, ptr addrspace(1) %out
  ret void
}

; Widening this load makes `trunc i32 to <4 x i1>`.
; RUN: llvm-extract --func=short_vector %s | not --crash llc -O3 -mcpu=gfx1030 -o /dev/null
; RUN: kabi-compile --chip=gfx1030 %s -o %t
; RUN: kabi-interpret %t short_vector 0010000000000000 00000000 00080000 01000000 | FileCheck %s --check-prefix=VECTOR
; VECTOR: 0x1000: 01 00 00 00
define amdgpu_kernel void @short_vector(ptr addrspace(1) %out, ptr addrspace(4) byref([2 x i32]) %table, i32 %index) #0 {
  %row = getelementptr i32, ptr addrspace(4) %table, i32 %index
  %address = getelementptr i8, ptr addrspace(4) %row, i64 1
  %flags = load <4 x i1>, ptr addrspace(4) %address, align 1
  %flag = extractelement <4 x i1> %flags, i64 3
  %wide = zext i1 %flag to i32
  store i32 %wide, ptr addrspace(1) %out
  ret void
}

; The offset is negative to the hardware.
; RUN: llvm-extract --func=large_offset %s | llc -O3 -mcpu=gfx1250 -o - | FileCheck %s --check-prefix=SIGNED
; SIGNED: global_store_b8 v{{[0-9]+}}, v{{[0-9]+}}, s[
; RUN: kabi-compile --chip=gfx1250 %s -o %t
; RUN: kabi-interpret %t large_offset 0010000000000000 00000080 | FileCheck %s --check-prefix=OFFSET
; OFFSET: 0x80001000: 07
define amdgpu_kernel void @large_offset(ptr addrspace(1) %out, i32 %first) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %index = xor i32 %first, %id
  %offset = zext i32 %index to i64
  %address = getelementptr i8, ptr addrspace(1) %out, i64 %offset
  store i8 7, ptr addrspace(1) %address
  ret void
}

; So is one that gets its top bit from the size of the element.
; RUN: kabi-interpret %t scaled_offset 0010000000000000 010000c000000000 | FileCheck %s --check-prefix=SCALED
; SCALED: 0x80001002: 07 00
define amdgpu_kernel void @scaled_offset(ptr addrspace(1) %out, i64 %first) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wide = zext i32 %id to i64
  %sum = xor i64 %first, %wide
  %index = and i64 %sum, 2147483647
  %address = getelementptr i16, ptr addrspace(1) %out, i64 %index
  store i16 7, ptr addrspace(1) %address
  ret void
}

; As floats, 16777214 / 7 rounds up to 2396745.
; RUN: llvm-extract --func=short_division %s | llc -O3 -mcpu=gfx942 -filetype=obj -o %t.o
; RUN: kabi-interpret %t.o short_division 0010000000000000 feffff00 07000000 | FileCheck %s --check-prefix=ROUNDED
; ROUNDED: 0x1000: 49 92 24 00
; RUN: kabi-compile --chip=gfx942 %s -o %t
; RUN: kabi-interpret %t short_division 0010000000000000 feffff00 07000000 | FileCheck %s --check-prefix=EXACT
; EXACT: 0x1000: 48 92 24 00 06 00 00 00 00 00 00 00 fe ff ff ff
define amdgpu_kernel void @short_division(ptr addrspace(1) %out, i24 %a, i24 %b) #0 {
  %quotient = udiv i24 %a, %b
  %remainder = urem i24 %a, %b
  %signed_quotient = sdiv i24 %a, %b
  %signed_remainder = srem i24 %a, %b
  %first = insertelement <2 x i24> poison, i24 %quotient, i64 0
  %pair = insertelement <2 x i24> %first, i24 %remainder, i64 1
  %signed_first = insertelement <2 x i24> poison, i24 %signed_quotient, i64 0
  %signed_pair = insertelement <2 x i24> %signed_first, i24 %signed_remainder, i64 1
  %unsigned = zext <2 x i24> %pair to <2 x i32>
  %signed = sext <2 x i24> %signed_pair to <2 x i32>
  %all = shufflevector <2 x i32> %unsigned, <2 x i32> %signed, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  store <4 x i32> %all, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-no-implicitarg-ptr" }
