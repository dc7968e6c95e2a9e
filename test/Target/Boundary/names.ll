; Numbers, types, references and metadata around a body stay valid.
; RUN: kabi-compile --rewrite-boundary %s --chip=gfx942 --abi=pack -o %t.ll
; RUN: grep -v '^;' %t.ll | FileCheck %s
; RUN: llc -mcpu=gfx942 -filetype=obj %t.ll -o %t.o && kabi-compile %t.o -o %t.hsaco
; RUN: kabi-interpret %t.hsaco numbered 0010000000000000 2a000000 | FileCheck %s --check-prefix=VALUE
; RUN: kabi-interpret %t.hsaco structs 0010000000000000 2a000000 01000000 02000000 | FileCheck %s --check-prefix=VALUE
; RUN: llvm-readelf --notes %t.hsaco | FileCheck %s --check-prefix=NOTES
; VALUE: 0x1000: 2a 00 00 00

target triple = "amdgcn-amd-amdhsa"

%3 = type { i32, i32 }
%pair = type { i32, i32 }
%outer = type { [4 x %pair], i32 }
$numbered = comdat any

; CHECK: @llvm.used = {{.*}} [ptr @numbered.packed.lowered, ptr @"an image.packed.lowered"]
@llvm.used = appending global [2 x ptr] [ptr @"numbered", ptr @"an image"], section "llvm.metadata"

; The entry block has the number of a type, and the `add` has no name.
; CHECK-LABEL: @numbered.packed.lowered(
; CHECK-NOT:   comdat
; CHECK-NOT:   memory(
; CHECK:       phi i32 [ %4, %kabi.entry ]
; CHECK-NEXT:  getelementptr %3,
define amdgpu_kernel void @numbered(i64, ptr addrspace(1), i32 %2) memory(argmem: write) comdat {
  add i32 %2, 0
  br label %5
5:
  %6 = phi i32 [ %4, %3 ]
  %7 = getelementptr %3, ptr addrspace(1) %1, i64 0, i32 0
  store i32 %6, ptr addrspace(1) %7
  ret void
}

; One struct gives up all but a field, and the other is needed whole.
; CHECK-LABEL: @structs.packed.lowered(
; CHECK:       %whole = load %pair, ptr addrspace(4)
define amdgpu_kernel void @structs(ptr addrspace(1) %out, ptr addrspace(4) byref(%outer) align 4 %big, %pair %whole) {
start:
  %place = getelementptr inbounds %outer, ptr addrspace(4) %big, i64 0, i32 0, i64 2, i32 1
  %field = load i32, ptr addrspace(4) %place, align 4
  store i32 %field, ptr addrspace(1) %out
  %unused = freeze %pair %whole
  ret void
}

; NOTES:      .type_name: image2d_t
; NOTES-NEXT: .value_kind: image
define amdgpu_kernel void @"an image"(ptr addrspace(4) %image) !kernel_arg_type !0 !kernel_arg_base_type !{!"image2d_t"} { store volatile ptr addrspace(4) %image, ptr addrspace(1) null ret void }

!0 = !{!"image2d_t"}
