//===- Passes.td - Into and out of the dialect -------------*- tablegen -*-===//

#ifndef KABI_CONVERSION_PASSES_TD
#define KABI_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def RaisePass : Pass<"kabi-raise", "::mlir::ModuleOp"> {
  let summary = "Turns kernels and their launches into kabi operations";
  let description = [{
    Raises each `gpu.func` kernel, and each function that is marked `gpu.kernel`
    or `rocdl.kernel` or has the `amdgpu_kernelcc` convention, to a
    `kabi.kernel`. Modules that have a target other than `#kabi.target` are left
    alone.

    A pointer with `llvm.byref` becomes a `byref` argument. So does one with
    `llvm.byval`, whose kernel then works on a copy; splitting removes the copy
    if it is only read. Workgroup attributions become globals in LDS, and
    private ones stack objects, also if their types name no memory space.

    Each `gpu.launch_func` of such a kernel becomes a `kabi.launch`, and must
    match the kernel's signature. If upstream has converted the kernel but not
    yet the host, an `index` is passed as an `i64`, and a memref as the fields of
    its descriptor or as a bare pointer.
  }];
  let dependentDialects = [
    "::kabi::KABIDialect", "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect", "::mlir::memref::MemRefDialect",
    "::mlir::ROCDL::ROCDLDialect"
  ];
}

def ConvertBodiesPass
    : Pass<"kabi-convert-bodies", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Converts all but the kabi operations to LLVM and ROCDL";
  let description = [{
    Lowers the affine, amdgpu, arith, cf, complex, func, gpu, index, math,
    memref, scf, ub and vector dialects, in parallel over kernels. Signatures are
    untouched, and the rewrites that follow can see which fields of a memref's
    descriptor are used.

    Upstream's patterns serve where they are right for every value. The pass has
    its own for collectives, complex functions and floats of 8 bits or fewer,
    among others. An operation that it cannot lower is an error at that operation.
  }];
  let dependentDialects = [
    "::kabi::KABIDialect", "::mlir::affine::AffineDialect",
    "::mlir::amdgpu::AMDGPUDialect", "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect", "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect", "::mlir::ROCDL::ROCDLDialect",
    "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def ConvertToLLVMPass
    : Pass<"kabi-convert-to-llvm", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Lowers kernels to functions with their machine arguments";
  let description = [{
    Replaces each kernel, which must have a layout, by an `llvm.func` whose
    arguments tile the kernarg segment. Preloaded bytes become `inreg` arguments,
    and the others are fetched by as few wide loads as will cover them.

    Preloaded arguments are only ever `i32`, `i64` or pointers, and have no
    extension attribute: LLVM 22 takes other types from the wrong bits.

    A kernel that has a `kabi.launch` is lowered by `kabi-lower-launches`.
  }];
  let dependentDialects = ["::kabi::KABIDialect", "::mlir::ROCDL::ROCDLDialect"];
}

def LowerLaunchesPass : Pass<"kabi-lower-launches", "::mlir::ModuleOp"> {
  let summary = "Lowers launches together with their kernels";
  let description = [{
    Turns each `kabi.launch` into a `gpu.launch_func` of the exported name, with
    one operand for each explicit slot of the layout. It then runs
    `kabi-convert-to-llvm` on each `gpu.module`, so that no pass ever sees a
    launch that disagrees with its kernel.

    An operand is stored by the host as the bytes that the device expects, also
    where their data layouts differ. Padding and spare bits are zero. A launch
    that may run more than once in a call is put between `llvm.intr.stacksave`
    and `llvm.intr.stackrestore`, because upstream's translation allocates the
    operands where the launch stands.
  }];
  let dependentDialects = [
    "::kabi::KABIDialect", "::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect", "::mlir::ROCDL::ROCDLDialect"
  ];
}

#endif // KABI_CONVERSION_PASSES_TD
