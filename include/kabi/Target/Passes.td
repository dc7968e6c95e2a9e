//===- Passes.td - Targets, libraries and code objects -----*- tablegen -*-===//

#ifndef KABI_TARGET_PASSES_TD
#define KABI_TARGET_PASSES_TD

include "mlir/Pass/PassBase.td"

def OptimizeBodiesPass
    : Pass<"kabi-optimize-bodies", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Optimises the bodies of kernels, and raises their slices";
  let description = [{
    Runs LLVM's optimiser on each body with its stock signature, whether it came
    as LLVM IR or is in the LLVM dialect. The body is then a `kabi.body`, and the
    kernel holds its *slice*: the loads, copies and integer arithmetic that depend
    only on arguments and dispatch values. LLVM's analyses add these facts, and
    leave all decisions to the rewrites that follow:

    - the bytes that the body reads through each pointer into an argument;
    - a mask on each integer of which a half is ignored;
    - the order in which the body needs its operands;
    - what it needs from the dispatch;
    - in the signature, the pointers that it only reads or only writes.

    Bodies that have been optimised are left alone, and so are kernels in the
    LLVM dialect that share a module with a `kabi.body`.
  }];
  let dependentDialects = ["::kabi::KABIDialect", "::mlir::ROCDL::ROCDLDialect"];
}

def LinkDeviceLibsPass
    : Pass<"kabi-link-device-libs", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Finds the functions that a module calls but does not define";
  let description = [{
    Takes them from the target's `link` files and from ROCm's device libraries,
    keeps their code in a `kabi.bitcode`, and notes on each declaration which
    implicit arguments it uses. A function that is found nowhere is an error.

    The device libraries are those in the target's `device_libs`, or else under
    `$ROCM_PATH`, or else the ones that are built into kabi.
  }];
  let dependentDialects = ["::kabi::KABIDialect"];
}

def SerializePass : Pass<"kabi-serialize", "::mlir::ModuleOp"> {
  let summary = "Compiles lowered modules to code objects";
  let description = [{
    Replaces each `gpu.module` that has a `#kabi.target` by a `gpu.binary`. The
    object is marked with the matching `#rocdl.target`, so that tools that do
    not know kabi can go on from there.

    Kernels are optimised and compiled in parallel, and linked into one object
    with one metadata note and the launch plan. Each kernel's descriptor and
    metadata are then checked against its layout.
  }];
  let dependentDialects = ["::kabi::KABIDialect", "::mlir::ROCDL::ROCDLDialect"];
}

#endif // KABI_TARGET_PASSES_TD
