target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fill(ptr addrspace(1) inreg %out, i8 inreg %value) #0 {
  store i8 %value, ptr addrspace(1) %out
  ret void
}

; The metadata still lists the hidden fields that were trimmed away.
define amdgpu_kernel void @trimmed(ptr addrspace(1) %out, [3 x i32] %triple) #1 {
  %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = load i32, ptr addrspace(4) %block
  store i32 %count, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-no-implicitarg-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id" }
attributes #1 = { "amdgpu-implicitarg-num-bytes"="16" }
