; The registers of a wide load would spill as a whole, so a loop that holds many
; vectors gets its arguments dword by dword.
; RUN: kabi-compile %s --chip=gfx1100 --emit=llvm | FileCheck %s
; RUN: kabi-run %s --chip=gfx1100 --check --kernel=crowded 'i64[8]' 2 2 3 5 7 | FileCheck %s --check-prefix=VALUE
; VALUE: {242, 242, 242, 242, 242, 242, 242, 242}

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @crowded
; CHECK-NOT: load <{{.*}} x i32>
; CHECK-COUNT-12: load i32, ptr addrspace(4)
; CHECK-NOT: load <{{.*}} x i32>
define amdgpu_kernel void @crowded(ptr addrspace(1) %out, i64 %count, i64 %a, i64 %b, i64 %c, i64 %d) local_unnamed_addr {
entry:
  %a0 = insertelement <8 x i64> poison, i64 %a, i64 0
  %as = shufflevector <8 x i64> %a0, <8 x i64> poison, <8 x i32> zeroinitializer
  %b0 = insertelement <8 x i64> poison, i64 %b, i64 0
  %bs = shufflevector <8 x i64> %b0, <8 x i64> poison, <8 x i32> zeroinitializer
  %c0 = insertelement <8 x i64> poison, i64 %c, i64 0
  %cs = shufflevector <8 x i64> %c0, <8 x i64> poison, <8 x i32> zeroinitializer
  %d0 = insertelement <8 x i64> poison, i64 %d, i64 0
  %ds = shufflevector <8 x i64> %d0, <8 x i64> poison, <8 x i32> zeroinitializer
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %old = load <8 x i64>, ptr addrspace(1) %out, align 8
  %w = mul <8 x i64> %old, %as
  %x = add <8 x i64> %w, %bs
  %y = mul <8 x i64> %x, %cs
  %z = add <8 x i64> %y, %ds
  store <8 x i64> %z, ptr addrspace(1) %out, align 8
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @roomy
; CHECK: load <{{.*}} x i32>, ptr addrspace(4)
; CHECK-NOT: load i32, ptr addrspace(4)
define amdgpu_kernel void @roomy(ptr addrspace(1) %out, i64 %count, i64 %a, i64 %b, i64 %c, i64 %d) local_unnamed_addr {
entry:
  %a0 = insertelement <2 x i64> poison, i64 %a, i64 0
  %as = shufflevector <2 x i64> %a0, <2 x i64> poison, <2 x i32> zeroinitializer
  %b0 = insertelement <2 x i64> poison, i64 %b, i64 0
  %bs = shufflevector <2 x i64> %b0, <2 x i64> poison, <2 x i32> zeroinitializer
  %c0 = insertelement <2 x i64> poison, i64 %c, i64 0
  %cs = shufflevector <2 x i64> %c0, <2 x i64> poison, <2 x i32> zeroinitializer
  %d0 = insertelement <2 x i64> poison, i64 %d, i64 0
  %ds = shufflevector <2 x i64> %d0, <2 x i64> poison, <2 x i32> zeroinitializer
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %old = load <2 x i64>, ptr addrspace(1) %out, align 8
  %w = mul <2 x i64> %old, %as
  %x = add <2 x i64> %w, %bs
  %y = mul <2 x i64> %x, %cs
  %z = add <2 x i64> %y, %ds
  store <2 x i64> %z, ptr addrspace(1) %out, align 8
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Scalars fit the gaps between wide loads, however many there are.
; CHECK-LABEL: @scalars
; CHECK: load <16 x i32>, ptr addrspace(4)
; CHECK-NOT: load i32, ptr addrspace(4)
define amdgpu_kernel void @scalars(i1024 %a, i1024 %b, i1024 %c) local_unnamed_addr {
entry:
  br label %loop
loop:
  store volatile i1024 %a, ptr addrspace(1) null
  store volatile i1024 %b, ptr addrspace(1) null
  store volatile i1024 %c, ptr addrspace(1) null
  br label %loop
}

; Vectors that are passed whole crowd a loop too, when there are twice as many.
; CHECK-LABEL: @passed
; CHECK-NOT: load <{{.*}} x i32>
; CHECK-COUNT-72: load i32, ptr addrspace(4)
define amdgpu_kernel void @passed(<32 x i32> %a, <32 x i32> %b, <8 x i32> %c) local_unnamed_addr {
entry:
  br label %loop
loop:
  store volatile <32 x i32> %a, ptr addrspace(1) null
  store volatile <32 x i32> %b, ptr addrspace(1) null
  store volatile <8 x i32> %c, ptr addrspace(1) null
  br label %loop
}
