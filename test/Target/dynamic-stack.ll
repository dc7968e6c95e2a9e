; Without flat scratch, stock LLVM 22 writes a dynamic stack object at one address,
; and reads it at another.
; DEFINE: %{values} = 0010000000000000 01000000 40000000
; RUN: llc -O3 -mcpu=gfx90a -filetype=obj %s -o %t
; RUN: not kabi-interpret %t late %{values} 2>&1 | FileCheck %s --check-prefix=STOCK
; STOCK: depends on scratch, which is unset

; DEFINE: %{flags} =
; DEFINE: %{check} = kabi-compile %{flags} %s -o %t && \
; DEFINE:   kabi-interpret %t late %{values} | FileCheck %s && \
; DEFINE:   kabi-interpret %t sized %{values} | FileCheck %s
; CHECK: 0x1000: 0b 00 00 00

; REDEFINE: %{flags} = --chip=gfx90a
; RUN: %{check}
; REDEFINE: %{flags} = --chip=gfx90a -O0
; RUN: %{check}
; REDEFINE: %{flags} = --chip=gfx90a --features=+enable-flat-scratch
; RUN: %{check}
; REDEFINE: %{flags} = --chip=gfx1030
; RUN: %{check}
; REDEFINE: %{flags} = --chip=gfx1030 --wave-size=64
; RUN: %{check}
; REDEFINE: %{flags} = --chip=gfx942
; RUN: %{check}
; REDEFINE: %{flags} = --chip=gfx1100
; RUN: %{check}

target triple = "amdgcn-amd-amdhsa"

define internal void @use(ptr addrspace(1) %out, ptr addrspace(5) %array, i32 %i) alwaysinline {
  store i32 10, ptr addrspace(5) %array
  %second = getelementptr inbounds i32, ptr addrspace(5) %array, i32 1
  store i32 11, ptr addrspace(5) %second
  %at = getelementptr inbounds i32, ptr addrspace(5) %array, i32 %i
  %value = load i32, ptr addrspace(5) %at
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @late(ptr addrspace(1) %out, i32 %i, i32 %count) #0 {
  %any = icmp ne i32 %count, 0
  br i1 %any, label %body, label %done
body:
  %array = alloca [64 x i32], addrspace(5)
  call void @use(ptr addrspace(1) %out, ptr addrspace(5) %array, i32 %i)
  br label %done
done:
  ret void
}

define amdgpu_kernel void @sized(ptr addrspace(1) %out, i32 %i, i32 %count) #0 {
  %array = alloca i32, i32 %count, addrspace(5)
  call void @use(ptr addrspace(1) %out, ptr addrspace(5) %array, i32 %i)
  ret void
}

attributes #0 = { "amdgpu-no-implicitarg-ptr" }
