//===- Passes.td - Targets, libraries and code objects -----*- tablegen -*-===//

#ifndef KABI_TARGET_PASSES_TD
#define KABI_TARGET_PASSES_TD

include "mlir/Pass/PassBase.td"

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
