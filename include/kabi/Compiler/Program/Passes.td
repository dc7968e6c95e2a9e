//===- Passes.td - From linalg to a program's launches -----*- tablegen -*-===//

#ifndef KABI_COMPILER_PROGRAM_PASSES_TD
#define KABI_COMPILER_PROGRAM_PASSES_TD

include "mlir/Pass/PassBase.td"

def BufferizePass : Pass<"kabi-bufferize", "::mlir::ModuleOp"> {
  let summary = "Turns tensors into buffers, which it also frees";
  let description = [{
    Runs upstream's one-shot bufferization, with identity layouts between
    functions, and its deallocation. A module with no tensor manages its own
    buffers, and is left alone. Softmax, and packing with static tiles, are first
    spelt out in simpler operations.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect", "::mlir::tensor::TensorDialect"
  ];
}

def LaunchLoopsPass : Pass<"kabi-launch-loops", "::mlir::ModuleOp"> {
  let summary = "Turns the host's parallel loops into launches";
  let description = [{
    Each linalg operation on buffers, and each outermost `scf.parallel`, becomes a
    `gpu.launch` with one work-item for each point of its parallel dimensions, in
    groups of 256. The last dimension varies fastest. Reductions run in order
    within a work-item. A `memref.copy` between allocations is launched too.

    A loop stays on the host if it has no parallel dimension, has results, calls a
    function, allocates a buffer or launches a kernel.

    Each launch takes the mutable globals that it uses from the host, so that
    both see one copy.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::gpu::GPUDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"
  ];
}

def ShareGlobalsPass : Pass<"kabi-share-globals", "::mlir::ModuleOp"> {
  let summary = "Moves the host's globals to where kernels can reach them";
  let description = [{
    When the program starts, each `memref.global` that the host does more with
    than load and store is copied into a `memref.alloc`, which takes its place.
    It is an error if other files can write to such a global, or if a launch
    passes a `memref.alloca`.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect"
  ];
}

#endif // KABI_COMPILER_PROGRAM_PASSES_TD
