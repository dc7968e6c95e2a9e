; What a body may do with the hidden fields and the segment, and what is kept for it.
; RUN: kabi-compile --rewrite-boundary %s --chip=gfx942 --abi=pack -o %t.ll
; RUN: sed -e 's/peek /load i32, /' -e 's/= ponder/= add i32 0, 0/' -e 's/groups(y)/0/' \
; RUN:   -e '/^ *lazily/d' -e 's/f0x40490FDB, float +qnan/1.0, float 1.0/' \
; RUN:   -e 's/call i32 @llvm.amdgcn.new.*/add i32 0, 0/' %t.ll | llc -mcpu=gfx942 -filetype=obj -o %t.o
; RUN: kabi-compile %t.o -o %t.hsaco
; RUN: kabi-inspect --plan %t.hsaco | %python -c "import json, sys; [print(k['name'], \
; RUN:   k['segment_size'], [s['offset'] for s in k['slots']], len(k['hidden_slots'])) \
; RUN:   for k in json.load(sys.stdin)['kernels']]" | FileCheck %s --match-full-lines

target triple = "amdgcn-amd-amdhsa"

; CHECK: understood 12 [0] 1
define amdgpu_kernel void @understood(i64 %dead, ptr addrspace(1) %out) #0 {
  %block = tail call noundef ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %place = getelementptr inbounds i8, ptr addrspace(4) %block, i64 4
  %count = load i32, ptr addrspace(4) %place, align 4, !invariant.load !{}
  store i32 %count, ptr addrspace(1) %out
  ret void
}

; CHECK-NEXT: new_floats 12 [0] 1
define amdgpu_kernel void @new_floats(i64 %dead, ptr addrspace(1) %out) #0 {
  %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = load float, ptr addrspace(4) %block
  %more = call float @llvm.fma.f32(float %count, float f0x40490FDB, float +qnan)
  store float %more, ptr addrspace(1) %out
  ret void
}

; The arguments lie before the block, so nothing moves.
; CHECK-NEXT: pointer_is_passed_on 272 [0, 8] 19
define amdgpu_kernel void @pointer_is_passed_on(i64 %dead, ptr addrspace(1) %out) #0 {
  %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = peek ptr addrspace(4) %block
  store i32 %count, ptr addrspace(1) %out
  ret void
}

; CHECK-NEXT: load_goes_on 272 [0, 8] 19
define amdgpu_kernel void @load_goes_on(i64 %dead, ptr addrspace(1) %out) #0 {
  %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = load i32, ptr addrspace(4) %block
      lazily
  store i32 %count, ptr addrspace(1) %out
  ret void
}

; The attributes allow either of these to read the block.
; CHECK-NEXT: new_instruction 264 [0] 13
define amdgpu_kernel void @new_instruction(i64 %dead, ptr addrspace(1) %out) #0 {
  %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = load i32, ptr addrspace(4) %block
  %more = ponder
  store i32 %count, ptr addrspace(1) %out
  ret void
}

; CHECK-NEXT: new_intrinsic 264 [0] 13
define amdgpu_kernel void @new_intrinsic(i64 %dead, ptr addrspace(1) %out) #0 {
  %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = load i32, ptr addrspace(4) %block
  %more = call i32 @llvm.amdgcn.new.size()
  store i32 %count, ptr addrspace(1) %out
  ret void
}

; CHECK-NEXT: new_operand 264 [0] 13
define amdgpu_kernel void @new_operand(i64 %dead, ptr addrspace(1) %out) #0 {
  %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = load i32, ptr addrspace(4) %block
  %more = add i32 %count, groups(y)
  store i32 %more, ptr addrspace(1) %out
  ret void
}

; Here they do not.
; CHECK-NEXT: new_intrinsic_without_block 8 [0] 0
define amdgpu_kernel void @new_intrinsic_without_block(i64 %dead, ptr addrspace(1) %out) #0 "amdgpu-no-implicitarg-ptr" {
  %size = call i32 @llvm.amdgcn.new.size()
  store i32 %size, ptr addrspace(1) %out
  ret void
}

; Nothing that kabi sees reads the block, but the optimiser has found a reason.
; CHECK-NEXT: unexplained 264 [0] 13
define amdgpu_kernel void @unexplained(i64 %dead, ptr addrspace(1) %out) #0 {
  store i32 0, ptr addrspace(1) %out
  ret void
}

; CHECK-NEXT: new_way_to_segment 16 [0, 8] 0
define amdgpu_kernel void @new_way_to_segment(i64 %dead, ptr addrspace(1) %out) #0 "amdgpu-no-implicitarg-ptr" {
  %first = call i32 @llvm.amdgcn.new.kernarg.load(i32 0)
  store i32 %first, ptr addrspace(1) %out
  ret void
}

; CHECK-NEXT: segment_pointer 16 [0, 8] 0
define amdgpu_kernel void @segment_pointer(i64 %dead, ptr addrspace(1) %out) {
  %segment = call ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr()
  %first = load i32, ptr addrspace(4) %segment
  store i32 %first, ptr addrspace(1) %out
  ret void
}

; CHECK-NEXT: callee_reads 264 [0] 13
define amdgpu_kernel void @callee_reads(i64 %dead, ptr addrspace(1) %out) #0 {
  %count = call i32 @get_count()
  store i32 %count, ptr addrspace(1) %out
  ret void
}

define internal i32 @get_count() noinline #0 {
  %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = load i32, ptr addrspace(4) %block
  ret i32 %count
}

attributes #0 = { "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id"
                  "amdgpu-no-dispatch-ptr" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr"
                  "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" }
