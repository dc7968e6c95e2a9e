; Every kernel of an OpenMP module keeps its stock layout, whatever its name.
; RUN: kabi-compile %s --chip=gfx942 --abi=reorder --emit=kabi | FileCheck %s
; CHECK: kabi.kernel @renamed({{.*}}) abi preserve layout <preserve, size 16,
define amdgpu_kernel void @renamed(i32 %unused, ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(1) %out
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp-device", i32 51}
