; data[id] += enabled ? amount : 0
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @offset(i1 %enabled, ptr addrspace(1) %data, float %amount) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %element = getelementptr float, ptr addrspace(1) %data, i32 %id
  %old = load float, ptr addrspace(1) %element
  %step = select i1 %enabled, float %amount, float 0.0
  %new = fadd float %old, %step
  store float %new, ptr addrspace(1) %element
  ret void
}
