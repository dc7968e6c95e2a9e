; `--check` passes only a kernel that it has seen do the same work as its source.

; RUN: not kabi-run --chip=gfx942 --abi=pack --check %s 2>&1 | FileCheck %s
target triple = "amdgcn-amd-amdhsa"

; CHECK: table: matches its source on 2 made-up inputs
define amdgpu_kernel void @table(ptr %rows, i32 %value) {
  %row = load ptr, ptr %rows
  store i32 %value, ptr %row
  ret void
}

; Packing moves the argument whose address this stores.
; CHECK: error: kernel 'address' differs from its source: buffer 'out' at offset 0: expected
define amdgpu_kernel void @address([64 x i8] %unused, ptr addrspace(1) %out, ptr addrspace(4) byref(i32) %value) {
  store ptr addrspace(4) %value, ptr addrspace(1) %out
  ret void
}

; CHECK: error: kernel 'idle' is not checked: on made-up arguments it changes no memory
define amdgpu_kernel void @idle(ptr addrspace(1) %out) {
  ret void
}

; CHECK: error: kernel 'assembly' is not checked: {{.*}} inline assembly
define amdgpu_kernel void @assembly(ptr addrspace(1) %out) {
  %value = call i32 asm "v_mov_b32 $0, 1", "=v"()
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; RUN: kabi-compile --chip=gfx942 --emit=raised %s -o %t.mlir
; RUN: not kabi-run --check %t.mlir --kernel=idle null 2>&1 | FileCheck %s --check-prefix=RAISED
; RAISED: error: {{.*}} no reference to check against: only kabi's own rewrites can lower this 'kabi.
