//===- Passes.td - Rewrites that need the launches ---------*- tablegen -*-===//

#ifndef KABI_TRANSFORMS_LAUNCH_PASSES_TD
#define KABI_TRANSFORMS_LAUNCH_PASSES_TD

include "mlir/Pass/PassBase.td"

def OutlineLaunchesPass : Pass<"kabi-outline-launches", "::mlir::ModuleOp"> {
  let summary = "Makes a kernel of each `gpu.launch`, with what its host knows";
  let description = [{
    Outlines as `gpu-kernel-outlining` does, but constants stay in the kernel.
    The kernels of `@f` are called `f_kernel`, `f_kernel_0` and so on. They are
    private, since their one launch is in view, and share a `gpu.module`, which is
    linked and loaded once. A launch that names its `module` gets only upstream's
    outlining.

    A memref argument keeps the alignment of the function argument or allocation
    that it is a view of. It is `noalias` if that is `noalias` or an allocation,
    and the kernel has no other way to the same memory. Where work-items may
    synchronise, only what the kernel does not write is `noalias`.

    A kernel that `gpu-kernel-outlining` has made already gets the same facts, if
    all of its buffers are arguments of the function that it is named after.
  }];
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::mlir::DLTIDialect",
    "::mlir::gpu::GPUDialect", "::mlir::LLVM::LLVMDialect"
  ];
}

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
