; A kernel's own mode holds for every rewrite, whatever the target's is.
; RUN: %figures %s | FileCheck %s
; RUN: mlir-translate --import-llvm %s -o %t.mlir
; RUN: %figures %t.mlir | FileCheck %s

; RUN: sed 's/="preserve"/="presreve"/' %s > %t.ll
; RUN: not kabi-compile %t.ll --chip=gfx942 -o %t 2>&1 | FileCheck %s --check-prefix=MISSPELT
; RUN: sed 's/"preserve"/"presreve"/' %t.mlir | not kabi-compile - --chip=gfx942 -o %t 2>&1 | FileCheck %s --check-prefix=MISSPELT
; MISSPELT: :{{[1-9][0-9]*}}:{{[0-9]+}}: error: {{.*}}kabi-abi must be 'preserve', 'reorder', 'pack' or 'precompute', not 'presreve'
target triple = "amdgcn-amd-amdhsa"

; CHECK-DAG: reorder marked: segment=16 {{.*}} args=(0+4 8+8){{$}}
; CHECK-DAG: pack marked: segment=16 {{.*}} args=(0+4 8+8){{$}}
define amdgpu_kernel void @marked(i32 %unused, ptr addrspace(1) %out) "kabi-abi"="preserve" {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at = getelementptr i8, ptr addrspace(4) %packet, i64 4
  %size = load i16, ptr addrspace(4) %at
  store i16 %size, ptr addrspace(1) %out
  ret void
}

; CHECK-DAG: preserve packed: segment=12 {{.*}} args=(0+8=arg1@0 8+2=hidden_group_size_x)
define amdgpu_kernel void @packed(i32 %unused, ptr addrspace(1) %out) "kabi-abi"="pack" {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at = getelementptr i8, ptr addrspace(4) %packet, i64 4
  %size = load i16, ptr addrspace(4) %at
  store i16 %size, ptr addrspace(1) %out
  ret void
}

; OpenMP's runtime builds the stock bytes itself.
; CHECK-DAG: pack __omp_offloading_1_2_main_l3: segment=16 {{.*}} args=(0+4 8+8){{$}}
define amdgpu_kernel void @__omp_offloading_1_2_main_l3(i32 %unused, ptr addrspace(1) %out) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at = getelementptr i8, ptr addrspace(4) %packet, i64 4
  %size = load i16, ptr addrspace(4) %at
  store i16 %size, ptr addrspace(1) %out
  ret void
}
