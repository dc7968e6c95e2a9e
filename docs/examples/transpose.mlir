// Each work-item copies one element of %in to its place in the transpose.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @transpose(%in: memref<?x?xf32>, %out: memref<?x?xf32>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %rows = memref.dim %in, %c0 : memref<?x?xf32>
      %columns = memref.dim %in, %c1 : memref<?x?xf32>
      %count = arith.muli %rows, %columns : index
      %id = gpu.global_id x
      %inside = arith.cmpi ult, %id, %count : index
      scf.if %inside {
        %row = arith.divui %id, %columns : index
        %column = arith.remui %id, %columns : index
        %value = memref.load %in[%row, %column] : memref<?x?xf32>
        memref.store %value, %out[%column, %row] : memref<?x?xf32>
      }
      gpu.return
    }
  }
}
