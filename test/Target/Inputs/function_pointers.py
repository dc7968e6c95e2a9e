"""Prints kernels whose helper stores a function's address where it is told to."""

import sys

print(f"""target triple = "amdgcn-amd-amdhsa"
define i32 @twice(i32 %x) {{
  %y = shl i32 %x, 1
  ret i32 %y
}}
define void @apply(ptr %function, ptr %out, i32 %x) {{
  %variable = alloca ptr, addrspace(5)
  %slot = addrspacecast ptr addrspace(5) %variable to ptr
  store ptr %function, ptr {sys.argv[1]}
  %loaded = load ptr, ptr {sys.argv[1]}
  %y = call i32 %loaded(i32 %x)
  store i32 %y, ptr %out
  ret void
}}""")
for i in range(24):
    print(f"""define amdgpu_kernel void @k{i}(ptr %out, i32 %x) {{
  call void @apply(ptr @twice, ptr %out, i32 %x)
  ret void
}}""")
