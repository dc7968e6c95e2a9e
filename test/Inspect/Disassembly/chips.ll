; The statistics on each generation. Occupancy must be what LLVM itself reports.

; DEFINE: %{chip} =
; DEFINE: %{check} = llc -O3 -mcpu=%{chip} -filetype=obj %s -o %t.o && \
; DEFINE:   kabi-inspect %t.o > %t.out && FileCheck %s < %t.out && \
; DEFINE:   llc -O3 -mcpu=%{chip} %s -o - | sed -n 's/^; Occupancy: //p' > %t.waves && \
; DEFINE:   sed -n 's/.*waves per SIMD //p' %t.out | diff %t.waves -

; REDEFINE: %{chip} = gfx900
; RUN: %{check}
; REDEFINE: %{chip} = gfx908
; RUN: %{check}
; REDEFINE: %{chip} = gfx90a
; RUN: %{check}
; REDEFINE: %{chip} = gfx942
; RUN: %{check}
; REDEFINE: %{chip} = gfx950
; RUN: %{check}
; REDEFINE: %{chip} = gfx1010
; RUN: %{check}
; REDEFINE: %{chip} = gfx1030
; RUN: %{check}
; REDEFINE: %{chip} = gfx1100
; RUN: %{check}
; REDEFINE: %{chip} = gfx1100 -mattr=+wavefrontsize64
; RUN: %{check}
; REDEFINE: %{chip} = gfx1102 -mattr=+cumode
; RUN: %{check}
; REDEFINE: %{chip} = gfx1201
; RUN: %{check}
; REDEFINE: %{chip} = gfx1250
; RUN: %{check}
; REDEFINE: %{chip} = gfx11-generic
; RUN: %{check}

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [5000 x i32] poison

; CHECK-LABEL: {{^}}indexed
; CHECK: kernarg loads 2{{$}}
; CHECK-NEXT: flat accesses 0, scratch bytes 0
; CHECK: The first memory access waits for a kernarg load.
define amdgpu_kernel void @indexed(ptr addrspace(1) %out, ptr addrspace(4) byref([64 x [3 x i32]]) %table) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr [3 x i32], ptr addrspace(4) %table, i32 %id
  %index = load i32, ptr addrspace(4) %slot
  %element = getelementptr i32, ptr addrspace(1) %out, i32 %index
  %value = load i32, ptr addrspace(1) %element
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: {{^}}accesses
; CHECK: flat accesses 2, scratch accesses 2, compare-and-swaps 2, scratch bytes {{[0-9]+}}, LDS bytes 20000
define amdgpu_kernel void @accesses(ptr addrspace(1) %out, i64 %address) #0 {
  %flat = inttoptr i64 %address to ptr
  %first = load volatile i32, ptr %flat
  %stack = alloca i32, addrspace(5)
  store volatile i32 %first, ptr addrspace(5) %stack
  %second = load volatile i32, ptr addrspace(5) %stack
  store volatile i32 %second, ptr %flat
  %global = cmpxchg ptr addrspace(1) %out, i32 0, i32 1 monotonic monotonic
  %shared = cmpxchg ptr addrspace(3) @tile, i32 0, i32 1 monotonic monotonic
  ret void
}

; CHECK-LABEL: {{^}}many_vgprs
; CHECK: kernarg loads 0
; CHECK-NOT: waits
define amdgpu_kernel void @many_vgprs() #0 {
  call void asm sideeffect "", "~{v99}"()
  ret void
}

define amdgpu_kernel void @many_sgprs() #0 {
  call void asm sideeffect "", "~{s90}"()
  ret void
}

; Barriers and whole groups limit these, more than LDS does.
@row = internal addrspace(3) global [250 x i32] poison

define amdgpu_kernel void @pairs_of_waves() "amdgpu-flat-work-group-size"="128,128" !reqd_work_group_size !{i32 128, i32 1, i32 1} {
  store volatile i32 0, ptr addrspace(3) @row
  ret void
}

define amdgpu_kernel void @odd_groups() "amdgpu-flat-work-group-size"="704,704" !reqd_work_group_size !{i32 704, i32 1, i32 1} {
  store volatile i32 0, ptr addrspace(3) @row
  ret void
}

define amdgpu_kernel void @any_groups() {
  store volatile i32 0, ptr addrspace(3) @tile
  ret void
}

attributes #0 = { "amdgpu-no-implicitarg-ptr" "amdgpu-flat-work-group-size"="256,256" }
