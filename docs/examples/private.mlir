// Each launch of @add passes a step of 1, and one buffer twice.
module attributes {gpu.container_module} {
  gpu.module @kernels attributes {sym_visibility = "private"} {
    gpu.func @add(%step: i32, %in: !llvm.ptr, %out: !llvm.ptr) kernel {
      %old = llvm.load %in : !llvm.ptr -> i32
      %new = arith.addi %old, %step : i32
      llvm.store %new, %out : i32, !llvm.ptr
      gpu.return
    }
  }

  func.func @count(%counter: !llvm.ptr) {
    %c1 = arith.constant 1 : index
    %step = arith.constant 1 : i32
    gpu.launch_func @kernels::@add blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%step : i32, %counter : !llvm.ptr, %counter : !llvm.ptr)
    return
  }
}
