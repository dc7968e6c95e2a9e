; HIP sizes its buffer by the first entry with the highest offset, so that entry
; must not be an empty one in front of a struct.
; RUN: %figures %s | FileCheck %s
; RUN: %execute %s --kernel=between '{}' '{i32[1], {41, ...} }' '{}' | FileCheck %s --check-prefix=VALUE
; VALUE: {42}

%Table = type { ptr, [64 x i32] }

; CHECK-DAG: preserve between: segment=264 {{.*}} args=(0+0 0+264 264+0)
; CHECK-DAG: reorder between: segment=264 {{.*}} args=(264+0 0+264 0+0)
define amdgpu_kernel void @between({} %before, ptr addrspace(4) byref(%Table) %t, {} %after) {
  %out = load ptr, ptr addrspace(4) %t
  %at = getelementptr %Table, ptr addrspace(4) %t, i32 0, i32 1, i32 63
  %v = load i32, ptr addrspace(4) %at
  %w = add i32 %v, 1
  store i32 %w, ptr %out
  ret void
}

; Here stock LLVM's own entries would overrun the buffer.
; CHECK-DAG: preserve leading: segment=264 {{.*}} args=(264+0 0+264)
define amdgpu_kernel void @leading({} %before, ptr addrspace(4) byref(%Table) %t) {
  ret void
}

; Here they would not, so `preserve` keeps them.
; CHECK-DAG: preserve small: segment=8 {{.*}} args=(0+0 0+8)
; CHECK-DAG: reorder small: segment=8 {{.*}} args=(8+0 0+8)
define amdgpu_kernel void @small({} %before, i64 %v) {
  ret void
}
