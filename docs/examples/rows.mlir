// out[row, column] = in[row, column] + amount, with a group for each row.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @add(%in: memref<?x?xf32, strided<[?, ?], offset: ?>>,
                  %out: memref<?x?xf32>, %amount: f32) kernel {
      %row = gpu.block_id x
      %column = gpu.thread_id x
      %old = memref.load %in[%row, %column]
          : memref<?x?xf32, strided<[?, ?], offset: ?>>
      %new = arith.addf %old, %amount : f32
      memref.store %new, %out[%row, %column] : memref<?x?xf32>
      gpu.return
    }
  }
}
