"""Prints kernels that are compiled apart, some of which share a global or a callee."""

print('target triple = "amdgcn-amd-amdhsa"')
print("@counter = internal addrspace(1) global i32 0")
print("@unused = addrspace(1) global i32 5")
print("@tile = linkonce_odr addrspace(3) global [64 x double] poison")
print("declare double @__ocml_j0_f64(double)")
print("define double @shared(double %x) noinline { %y = fadd double %x, 1.0")
print("ret double %y }")
for i in range(24):
    function = ["@shared", "@__ocml_j0_f64", "@llvm.fabs.f64"][min(i % 12, 2)]
    print(f"define amdgpu_kernel void @k{i}(ptr %out, double %x) {{")
    if i % 5 == 2:
        print("%old = atomicrmw add ptr addrspace(1) @counter, i32 1 monotonic")
        print("store volatile i32 %old, ptr %out")
    print(f"%y = call double {function}(double %x)")
    print("store volatile double %y, ptr addrspace(3) @tile")
    print("ret void }")
