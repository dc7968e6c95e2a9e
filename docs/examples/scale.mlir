// data[thread] *= factor. Nothing reads %unused.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @scale(%factor: f32, %unused: i64, %data: !llvm.ptr<1>) kernel {
      %thread = gpu.thread_id x
      %index = arith.index_cast %thread : index to i32
      %element = llvm.getelementptr %data[%index]
          : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, f32
      %old = llvm.load %element : !llvm.ptr<1> -> f32
      %new = arith.mulf %old, %factor : f32
      llvm.store %new, %element : f32, !llvm.ptr<1>
      gpu.return
    }
  }
}
