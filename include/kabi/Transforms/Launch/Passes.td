//===- Passes.td - Rewrites that need the launches ---------*- tablegen -*-===//

#ifndef KABI_TRANSFORMS_LAUNCH_PASSES_TD
#define KABI_TRANSFORMS_LAUNCH_PASSES_TD

include "mlir/Pass/PassBase.td"

def FoldArgumentsPass : Pass<"kabi-fold-arguments", "::mlir::ModuleOp"> {
  let summary = "Uses in a kernel what all of its launches agree on";
  let description = [{
    An argument that is the same constant at every `kabi.launch` becomes that
    constant in the kernel. One that always has the value of an earlier argument
    is read from that one. Each field of a memref counts by itself, and a size
    that a `memref.cast` hides is a constant. The signature and the launches do
    not change: bytes that are no longer read get no slot in `pack`.

    Every launch must be in view. So the kernel or its `gpu.module` is `private`
    or `nested`, and nothing but launches refers to either.

    Pointers are merged only if they have the same attributes, since `noalias`
    or `readonly` on one says nothing of accesses through the other. LDS pointers
    are left alone, because the runtime replaces their values.

    A remark names each argument that the launches agree on, but which stays.
  }];
  let dependentDialects = ["::kabi::KABIDialect"];
}

#endif // KABI_TRANSFORMS_LAUNCH_PASSES_TD
