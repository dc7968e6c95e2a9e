target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @bump(ptr addrspace(1) %cell, ptr addrspace(1) %aligned, i64 %offset, i8 %step, i1 %flag) #0 {
  store i8 %step, ptr addrspace(1) %aligned
  ret void
}

define amdgpu_kernel void @_ZN4math4sumsILi4EEEvPf(ptr addrspace(1) %0, ptr addrspace(4) byref([100 x float]) %1) #0 {
  ret void
}

attributes #0 = { "amdgpu-no-implicitarg-ptr" }
