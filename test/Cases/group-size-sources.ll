; The workgroup size is the same from the dispatch packet and from the hidden
; arguments when the grid is a whole number of groups.
; 3 groups of 64, tag=1 => both kernels store 65.
; @hidden: explicit arguments end at 12, the hidden block starts at 16, and
; hidden_group_size_x is at 28. The packer must fill it (zero gives 1), and no
; byte from 30 on is read. Removing or adding an argument moves the block.
; @packet can be rewritten to @hidden, which avoids reading queue memory.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @packet(ptr addrspace(1) %out, i32 %tag) #0 {
  %pkt = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at = getelementptr inbounds i8, ptr addrspace(4) %pkt, i64 4
  %size = load i16, ptr addrspace(4) %at, align 4
  %wide = zext i16 %size to i32
  %sum = add i32 %wide, %tag
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @hidden(ptr addrspace(1) %out, i32 %tag) #0 {
  %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr inbounds i8, ptr addrspace(4) %block, i64 12
  %size = load i16, ptr addrspace(4) %at, align 4
  %wide = zext i16 %size to i32
  %sum = add i32 %wide, %tag
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "uniform-work-group-size"="true" }

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}

; RUN: %figures %s | FileCheck %s
; CHECK: preserve packet: segment=12 {{.*}} args=(0+8 8+4)
; The 8 preloaded dwords end with the one that holds the size, and nothing is loaded.
; CHECK: preserve hidden: segment=272 preloaded=8 loads=0 {{.*}} args=(0+8 8+4 16+4=hidden_block_count_x {{.*}} 28+2=hidden_group_size_x
; CHECK: reorder packet: segment=16 {{.*}} args=(0+8 8+4 12+2=hidden_group_size_x)
; CHECK: reorder hidden: segment=16 {{.*}} args=(0+8 8+4 12+2=hidden_group_size_x)
; CHECK: pack packet: segment=16 {{.*}} 12+2=hidden_group_size_x)
; CHECK: pack hidden: segment=16 {{.*}} 12+2=hidden_group_size_x)

; RUN: %execute %s --kernel=packet --grid=3 --block=64 'i32[1]' 1 | FileCheck %s --check-prefix=VALUE
; RUN: %execute %s --kernel=hidden --grid=3 --block=64 'i32[1]' 1 | FileCheck %s --check-prefix=VALUE
; VALUE: out = {65}

; A size of zero gives 1, whatever the bytes from 30 on hold.
; RUN: kabi-compile --chip=gfx942 %s -o %t
; RUN: %python -c "print('0010000000000000 01000000' + 'aa' * 16 + '0000' + 'aa' * 242)" | xargs kabi-interpret %t hidden | FileCheck %s --check-prefix=ZERO
; ZERO: 0x1000: 01 00 00 00

; RUN: kabi-compile --chip=gfx942 --abi=reorder --emit=llvm %s | FileCheck %s --check-prefix=PACKET
; PACKET-NOT: call {{.*}} @llvm.amdgcn.dispatch.ptr
