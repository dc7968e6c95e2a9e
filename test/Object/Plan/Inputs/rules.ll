; When packed, this has a hidden field, but no explicit entry.
define amdgpu_kernel void @whole(i32 %n) "uniform-work-group-size"="true" {
  %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = load i32, ptr addrspace(4) %block
  call void asm sideeffect "", "s"(i32 %count)
  ret void
}

define amdgpu_kernel void @partial(i32 %n) {
  call void asm sideeffect "", "s"(i32 %n)
  ret void
}
