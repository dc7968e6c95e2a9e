; Each kernel finds its segment in some way, and reads %b at its stock offset.
; RUN: %figures %s | FileCheck %s
; RUN: mlir-translate --import-llvm %s -o %t.mlir
; RUN: %figures %t.mlir | FileCheck %s
; VALUE: out = {2}
target triple = "amdgcn-amd-amdhsa"

; CHECK-DAG: pack packet: segment=16 {{.*}} args=(0+4=arg0@0 4+4=arg1@0 8+8=arg2@0
; RUN: %execute %s --kernel=packet 1 2 'i32[1]' | FileCheck %s --check-prefix=VALUE
define amdgpu_kernel void @packet(i32 %a, i32 %b, ptr addrspace(1) %out) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at = getelementptr i8, ptr addrspace(4) %packet, i64 40
  %segment = load ptr addrspace(4), ptr addrspace(4) %at
  %pb = getelementptr i8, ptr addrspace(4) %segment, i64 4
  %v = load i32, ptr addrspace(4) %pb
  store i32 %v, ptr addrspace(1) %out
  ret void
}

define internal i32 @find() noinline {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at = getelementptr i8, ptr addrspace(4) %packet, i64 40
  %segment = load ptr addrspace(4), ptr addrspace(4) %at
  %pb = getelementptr i8, ptr addrspace(4) %segment, i64 4
  %v = load i32, ptr addrspace(4) %pb
  ret i32 %v
}

; CHECK-DAG: pack callee: segment=16 {{.*}} args=(0+4=arg0@0 4+4=arg1@0 8+8=arg2@0
; RUN: %execute %s --kernel=callee 1 2 'i32[1]' | FileCheck %s --check-prefix=VALUE
define amdgpu_kernel void @callee(i32 %a, i32 %b, ptr addrspace(1) %out) {
  %v = call i32 @find()
  store i32 %v, ptr addrspace(1) %out
  ret void
}

define internal i32 @follow(ptr addrspace(4) %packet) noinline {
  %at = getelementptr i8, ptr addrspace(4) %packet, i64 40
  %segment = load ptr addrspace(4), ptr addrspace(4) %at
  %pb = getelementptr i8, ptr addrspace(4) %segment, i64 4
  %v = load i32, ptr addrspace(4) %pb
  ret i32 %v
}

; CHECK-DAG: pack handed_on: segment=16 {{.*}} args=(0+4=arg0@0 4+4=arg1@0 8+8=arg2@0
; RUN: %execute %s --kernel=handed_on 1 2 'i32[1]' | FileCheck %s --check-prefix=VALUE
define amdgpu_kernel void @handed_on(i32 %a, i32 %b, ptr addrspace(1) %out) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %v = call i32 @follow(ptr addrspace(4) %packet)
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; CHECK-DAG: pack pointer: segment=272 {{.*}} args=(0+4=arg0@0 4+4=arg1@0 8+8=arg2@0
; RUN: %execute %s --kernel=pointer 1 2 'i32[1]' | FileCheck %s --check-prefix=VALUE
define amdgpu_kernel void @pointer(i32 %a, i32 %b, ptr addrspace(1) %out) {
  %slot = alloca ptr, addrspace(5)
  store volatile ptr @find, ptr addrspace(5) %slot
  %function = load volatile ptr, ptr addrspace(5) %slot
  %v = call i32 %function()
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; CHECK-DAG: pack before_block: segment=272 {{.*}} args=(0+4=arg0@0 4+4=arg1@0 8+8=arg2@0
; RUN: %execute %s --kernel=before_block 1 2 'i32[1]' | FileCheck %s --check-prefix=VALUE
define amdgpu_kernel void @before_block(i32 %a, i32 %b, ptr addrspace(1) %out) {
  %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %pb = getelementptr i8, ptr addrspace(4) %block, i64 -12
  %v = load i32, ptr addrspace(4) %pb
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; Other bytes of the packet lead nowhere.
; CHECK-DAG: pack no_road: segment=8 {{.*}} args=(0+8=arg2@0)
define amdgpu_kernel void @no_road(i32 %a, i32 %b, ptr addrspace(1) %out) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at = getelementptr i8, ptr addrspace(4) %packet, i64 28
  %v = load i32, ptr addrspace(4) %at
  store i32 %v, ptr addrspace(1) %out
  ret void
}
