; The source of the other version1-bodies files, which the first release wrote.
%Job = type { i64, [8 x i32], ptr }

define internal i32 @look(ptr %job, i32 %i) noinline {
  %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr i8, ptr addrspace(4) %block, i64 12
  %size = load i16, ptr addrspace(4) %field
  %wide = zext i16 %size to i32
  %at = getelementptr inbounds %Job, ptr %job, i32 0, i32 1, i32 %i
  %v = load i32, ptr %at
  %sum = add i32 %v, %wide
  ret i32 %sum
}

; A stack copy, and a callee that reads a hidden field.
define amdgpu_kernel void @copies(ptr addrspace(4) byref(%Job) %job, i32 %i) {
  %copy = alloca %Job, addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %copy, ptr addrspace(4) %job, i64 48, i1 false)
  %flat = addrspacecast ptr addrspace(5) %copy to ptr
  %v = call i32 @look(ptr %flat, i32 %i)
  %field = getelementptr %Job, ptr addrspace(4) %job, i32 0, i32 2
  %table = load ptr, ptr addrspace(4) %field
  store i32 %v, ptr %table
  ret void
}

define amdgpu_kernel void @marked(i32 %unused, ptr %out, i8 %v) "kabi-abi"="preserve" {
  %wide = sext i8 %v to i32
  store i32 %wide, ptr %out
  ret void
}
