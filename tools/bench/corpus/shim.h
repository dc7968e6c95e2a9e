// Lets Debian's HIP 5.2 headers compile with clang 22.

// Clang's wrappers no longer have these two.
#define __llvm_amdgcn_rcp_f16(x) __builtin_amdgcn_rcph(x)
#define __llvm_amdgcn_rcp_2f16(v)                                              \
  _Float16_2 { __builtin_amdgcn_rcph((v).x), __builtin_amdgcn_rcph((v).y) }

#include <hip/hip_runtime.h>

#define KABI_FENCE(scope)                                                      \
  (order == __memory_order_acquire                                             \
       ? __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, scope)                       \
   : order == __memory_order_release                                           \
       ? __builtin_amdgcn_fence(__ATOMIC_RELEASE, scope)                       \
       : __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, scope))

// Newer device libraries no longer define this.
extern "C" __device__ inline __attribute__((always_inline)) void
__atomic_work_item_fence(__cl_mem_fence_flags, __memory_order order,
                         __memory_scope scope) {
  if (scope == __memory_scope_work_group)
    KABI_FENCE("workgroup");
  else if (scope == __memory_scope_device)
    KABI_FENCE("agent");
  else
    KABI_FENCE("");
}

// The headers name an intrinsic that has been removed.
#define atomicInc(pointer, limit)                                              \
  __builtin_amdgcn_atomic_inc32(pointer, limit, __ATOMIC_RELAXED, "agent")
