; Stock LLVM 22 lets a branch that no lane takes move the stack pointer. With flat
; scratch it also restores that pointer into the frame, and gives a dynamic object
; a wave's worth of bytes.
; DEFINE: %{values} = 0010000000000000 01000000 05000000
; RUN: llc -O3 -mcpu=gfx942 -filetype=obj %s -o %t.o && ld.lld -shared %t.o -o %t
; RUN: kabi-interpret %t scope %{values} | FileCheck %s --check-prefix=CLOBBERED
; RUN: kabi-interpret %t pair %{values} | FileCheck %s --check-prefix=ZERO
; RUN: llc -O1 -mcpu=gfx942 -filetype=obj %s -o %t.o && ld.lld -shared %t.o -o %t
; RUN: kabi-interpret %t idle_restore %{values} | FileCheck %s --check-prefix=ZERO
; CLOBBERED: 0x1000: 02 00 00 00
; ZERO: 0x1000: 00 00 00 00

; DEFINE: %{flags} =
; DEFINE: %{check} = kabi-compile %{flags} %s -o %t && \
; DEFINE:   kabi-interpret %t scope %{values} | FileCheck %s && \
; DEFINE:   kabi-interpret %t pair %{values} | FileCheck %s && \
; DEFINE:   kabi-interpret %t idle_restore %{values} | FileCheck %s && \
; DEFINE:   kabi-interpret %t idle_object %{values} | FileCheck %s && \
; DEFINE:   kabi-interpret %t after_scope %{values} | FileCheck %s && \
; DEFINE:   kabi-interpret %t turns %{values} | FileCheck %s
; CHECK: 0x1000: 01 00 00 00

; REDEFINE: %{flags} = --chip=gfx942
; RUN: %{check}
; REDEFINE: %{flags} = --chip=gfx942 -O0
; RUN: %{check}
; REDEFINE: %{flags} = --chip=gfx1100
; RUN: %{check}
; REDEFINE: %{flags} = --chip=gfx1100 --wave-size=64
; RUN: %{check}
; REDEFINE: %{flags} = --chip=gfx90a --features=+enable-flat-scratch
; RUN: %{check}
; REDEFINE: %{flags} = --chip=gfx90a
; RUN: %{check}

target triple = "amdgcn-amd-amdhsa"

; An object that follows a scope leaves the frame alone.
define amdgpu_kernel void @scope(ptr addrspace(1) %out, i32 %one, i32 %count) #0 {
  %fixed = alloca i32, addrspace(5)
  store volatile i32 1, ptr addrspace(5) %fixed
  %stack = call ptr addrspace(5) @llvm.stacksave.p5()
  %inner = alloca i32, i32 %count, addrspace(5)
  %writes = icmp ne i32 %one, 0
  br i1 %writes, label %write, label %leave
write:
  store volatile i32 3, ptr addrspace(5) %inner
  br label %leave
leave:
  call void @llvm.stackrestore.p5(ptr addrspace(5) %stack)
  %later = alloca i32, i32 %count, addrspace(5)
  store volatile i32 2, ptr addrspace(5) %later
  %value = load volatile i32, ptr addrspace(5) %fixed
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; Objects are aligned, do not overlap, and fit the runtime's default 1,024 bytes.
define amdgpu_kernel void @pair(ptr addrspace(1) %out, i32 %one, i32 %count) #0 {
  %aligned = alloca [7 x i32], i32 %count, align 128, addrspace(5)
  %other = alloca i32, i32 %count, addrspace(5)
  %start = ptrtoint ptr addrspace(5) %aligned to i32
  %next = ptrtoint ptr addrspace(5) %other to i32
  %shifted = mul i32 %start, %one
  %spare = and i32 %shifted, 127
  %end = add i32 %start, 140
  %isAligned = icmp eq i32 %spare, 0
  %isAfter = icmp uge i32 %next, %end
  %fits = icmp ult i32 %next, 1000
  %isPlaced = and i1 %isAligned, %isAfter
  %isRight = and i1 %isPlaced, %fits
  %value = zext i1 %isRight to i32
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; A scope in a loop frees all that it took.
define amdgpu_kernel void @turns(ptr addrspace(1) %out, i32 %one, i32 %count) #0 {
entry:
  %fixed = alloca i32, addrspace(5)
  store volatile i32 1, ptr addrspace(5) %fixed
  br label %loop
loop:
  %turn = phi i32 [0, %entry], [%next, %loop]
  %before = phi ptr addrspace(5) [null, %entry], [%object, %loop]
  %stack = call ptr addrspace(5) @llvm.stacksave.p5()
  %object = alloca i32, i32 %count, addrspace(5)
  store volatile i32 2, ptr addrspace(5) %object
  call void @llvm.stackrestore.p5(ptr addrspace(5) %stack)
  %next = add i32 %turn, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  %isSame = icmp eq ptr addrspace(5) %before, %object
  %kept = load volatile i32, ptr addrspace(5) %fixed
  %value = select i1 %isSame, i32 %kept, i32 0
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; Returns where its frame is.
define internal i32 @scribble() noinline {
  %frame = alloca [8 x i32], addrspace(5)
  call void @llvm.memset.p5.i32(ptr addrspace(5) align 4 %frame, i8 0, i32 32, i1 true)
  store volatile i32 2, ptr addrspace(5) %frame
  %place = ptrtoint ptr addrspace(5) %frame to i32
  ret i32 %place
}

; The lanes that leave a scope early do not free it for those that stay.
define amdgpu_kernel void @idle_restore(ptr addrspace(1) %out, i32 %one, i32 %count) #0 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %stack = call ptr addrspace(5) @llvm.stacksave.p5()
  %object = alloca i32, i32 %count, addrspace(5)
  store volatile i32 1, ptr addrspace(5) %object
  %stays = icmp eq i32 %lane, 0
  br i1 %stays, label %stay, label %leave
leave:
  call void @llvm.stackrestore.p5(ptr addrspace(5) %stack)
  br label %done
stay:
  %place = call i32 @scribble()
  %kept = load volatile i32, ptr addrspace(5) %object
  call void @llvm.stackrestore.p5(ptr addrspace(5) %stack)
  br label %done
done:
  %value = phi i32 [0, %leave], [%kept, %stay]
  store i32 %value, ptr addrspace(1) %out
  %last = alloca i32, i32 %count, addrspace(5)
  store volatile i32 3, ptr addrspace(5) %last
  ret void
}

; An object that no lane makes takes no room, whatever its size.
define amdgpu_kernel void @idle_object(ptr addrspace(1) %out, i32 %one, i32 %count) #0 {
entry:
  %fixed = alloca i32, addrspace(5)
  store volatile i32 1, ptr addrspace(5) %fixed
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %size = sub i32 %one, %count
  %takes = icmp slt i32 %lane, %size
  br i1 %takes, label %take, label %join
take:
  %object = alloca i32, i32 %size, addrspace(5)
  br label %join
join:
  %either = phi ptr addrspace(5) [%fixed, %entry], [%object, %take]
  %place = call i32 @scribble()
  %value = load volatile i32, ptr addrspace(5) %either
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; A scope that all lanes have left makes room for calls.
define amdgpu_kernel void @after_scope(ptr addrspace(1) %out, i32 %one, i32 %count) #0 {
  %stack = call ptr addrspace(5) @llvm.stacksave.p5()
  %object = alloca [32 x i32], i32 %count, addrspace(5)
  store volatile i32 3, ptr addrspace(5) %object
  %inside = call i32 @scribble()
  call void @llvm.stackrestore.p5(ptr addrspace(5) %stack)
  %outside = call i32 @scribble()
  %freed = sub i32 %inside, %outside
  %isFreed = icmp sge i32 %freed, 640
  %value = zext i1 %isFreed to i32
  store i32 %value, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-no-implicitarg-ptr" }
