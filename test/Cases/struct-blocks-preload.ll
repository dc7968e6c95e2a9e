; A leading byref struct, mostly unread, must not keep the hot values out of
; the preload window. Only job.count, job.dst and %add are read: 16 bytes.
; Source layout: job@0 (128 bytes: notes@0, count@112, dst@120), unused@128,
; add@136; 140 bytes.
; count=40, add=2 => *dst = 42, whatever notes and unused hold.
; After splitting and dead-argument removal the kernel needs 16 bytes, all
; preloaded (4 dwords), and the caller still passes three arguments in the
; source order.
target triple = "amdgcn-amd-amdhsa"

%Job = type { [14 x i64], i32, ptr }

define amdgpu_kernel void @job(ptr addrspace(4) byref(%Job) align 8 %job, i64 %unused, i32 %add) {
  %count.at = getelementptr inbounds %Job, ptr addrspace(4) %job, i64 0, i32 1
  %dst.at = getelementptr inbounds %Job, ptr addrspace(4) %job, i64 0, i32 2
  %count = load i32, ptr addrspace(4) %count.at, align 8
  %dst = load ptr, ptr addrspace(4) %dst.at, align 8
  %sum = add i32 %count, %add
  store i32 %sum, ptr %dst, align 4
  ret void
}

; RUN: %figures %s | FileCheck %s
; CHECK: preserve job: segment=140 {{.*}} args=(0+128 128+8 136+4)
; CHECK: reorder job:
; CHECK: pack job: segment=16 preloaded=4 loads=0 {{.*}} args=(8+4=arg0@112 0+8=arg0@120 12+4=arg2@0)

; RUN: %execute %s '{ {-1, ...}, 40, i32[1]}' unused=-1 2 | FileCheck %s --check-prefix=VALUE
; VALUE: job.2 = {42}
