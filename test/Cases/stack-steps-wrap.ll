; LLVM may find only late that a stack object is a copy of constant memory, or
; make a vector of it. Its steps must wrap at 32 bits all the same, as the two of
; id - 10^9 do.
; DEFINE: %{run} = %execute %s 'i32[1]' 1000000003 '{10, 11, 12, 13, 0, 0, 0, 0}'
; RUN: %{run} --kernel=copy_of_copy | FileCheck %s
; RUN: %{run} --kernel=aggregate | FileCheck %s
; RUN: %{run} --kernel=loop | FileCheck %s
; RUN: %{run} --kernel=late_copy | FileCheck %s
; RUN: %{run} --kernel=moved | FileCheck %s
; RUN: %{run} --kernel=joined | FileCheck %s
; CHECK: out = {13}

; The objects go all the same, but for the one whose address is stored.
; RUN: %figures %s | FileCheck %s --check-prefix=FIGURES
; FIGURES-COUNT-15: {{(aggregate|loop|late_copy|moved|joined).*}}scratch=0

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @copy_of_copy(ptr addrspace(1) %out, i32 %id, ptr addrspace(4) byref([8 x i32]) %table) {
entry:
  %copy = alloca [8 x i32], addrspace(5)
  %first = alloca [8 x i32], addrspace(5)
  %slot = alloca ptr addrspace(5), addrspace(5)
  call void @llvm.memcpy(ptr addrspace(5) %first, ptr addrspace(4) %table, i64 32, i1 false)
  call void @llvm.memcpy(ptr addrspace(5) %copy, ptr addrspace(5) %first, i64 32, i1 false)
  store volatile ptr addrspace(5) %first, ptr addrspace(5) %slot
  %far = getelementptr i32, ptr addrspace(5) %copy, i32 %id
  %near = getelementptr i32, ptr addrspace(5) %far, i32 -1000000000
  %value = load i32, ptr addrspace(5) %near
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @aggregate(ptr addrspace(1) %out, i32 %id, ptr addrspace(4) byref([8 x i32]) %table) {
entry:
  %copy = alloca [8 x i32], addrspace(5)
  %all = load [8 x i32], ptr addrspace(4) %table
  store [8 x i32] %all, ptr addrspace(5) %copy
  %far = getelementptr i32, ptr addrspace(5) %copy, i32 %id
  %near = getelementptr i32, ptr addrspace(5) %far, i32 -1000000000
  %value = load i32, ptr addrspace(5) %near
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @loop(ptr addrspace(1) %out, i32 %id, ptr addrspace(4) byref([8 x i32]) %table) {
entry:
  %copy = alloca [8 x i32], addrspace(5)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr addrspace(4) %table, i32 %i
  %to = getelementptr inbounds i32, ptr addrspace(5) %copy, i32 %i
  %element = load i32, ptr addrspace(4) %from
  store i32 %element, ptr addrspace(5) %to
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %done
done:
  %far = getelementptr i32, ptr addrspace(5) %copy, i32 %id
  %near = getelementptr i32, ptr addrspace(5) %far, i32 -1000000000
  %value = load i32, ptr addrspace(5) %near
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; One run of InstCombine would split the index, and then find the store dead.
define amdgpu_kernel void @late_copy(ptr addrspace(1) %out, i32 %id, ptr addrspace(4) byref([8 x i32]) %table) {
entry:
  %copy = alloca [8 x i32], addrspace(5)
  call void @llvm.memcpy(ptr addrspace(5) %copy, ptr addrspace(4) %table, i64 32, i1 false)
  %index = sub i32 %id, 1000000000
  %near = getelementptr inbounds i32, ptr addrspace(5) %copy, i32 %index
  %value = load i32, ptr addrspace(5) %near
  store i32 %value, ptr addrspace(1) %out
  %even = mul i32 %id, 6
  %odd = trunc i32 %even to i1
  br i1 %odd, label %never, label %done
never:
  store i32 1, ptr addrspace(5) %copy
  br label %done
done:
  ret void
}

; This looks like a copy, and becomes a vector.
define amdgpu_kernel void @moved(ptr addrspace(1) %out, i32 %id, ptr addrspace(4) byref([8 x i32]) %table) {
entry:
  %copy = alloca [8 x i32], addrspace(5)
  %all = load <8 x i32>, ptr addrspace(4) %table, align 4
  store <8 x i32> %all, ptr addrspace(5) %copy, align 4
  %second = getelementptr inbounds i32, ptr addrspace(5) %copy, i32 1
  call void @llvm.memmove(ptr addrspace(5) align 4 %copy, ptr addrspace(5) align 4 %second, i64 28, i1 false)
  %far = getelementptr i32, ptr addrspace(5) %copy, i32 %id
  %near = getelementptr i32, ptr addrspace(5) %far, i32 -1000000001
  %value = load i32, ptr addrspace(5) %near
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @joined(ptr addrspace(1) %out, i32 %id, ptr addrspace(4) byref([8 x i32]) %table) {
entry:
  %copy = alloca [8 x i32], addrspace(5)
  call void @llvm.memcpy(ptr addrspace(5) %copy, ptr addrspace(4) %table, i64 32, i1 false)
  %large = icmp ugt i32 %id, 7
  br i1 %large, label %step, label %done
step:
  %far = getelementptr i32, ptr addrspace(5) %copy, i32 %id
  store volatile i32 0, ptr addrspace(1) %out
  br label %done
done:
  %start = phi ptr addrspace(5) [ %far, %step ], [ %copy, %entry ]
  %near = getelementptr i32, ptr addrspace(5) %start, i32 -1000000000
  %value = load i32, ptr addrspace(5) %near
  store i32 %value, ptr addrspace(1) %out
  ret void
}
