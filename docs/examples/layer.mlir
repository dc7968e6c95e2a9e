// One layer of a network, max(x * w + bias, 0), and the sum of each column.
#matrix = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (j)>

func.func private @layer(%x: tensor<2x3xi32>, %w: tensor<3x4xi32>, %bias: tensor<4xi32>) -> tensor<4xi32> {
  %zero = arith.constant 0 : i32
  %matrix = tensor.empty() : tensor<2x4xi32>
  %zeros = linalg.fill ins(%zero : i32) outs(%matrix : tensor<2x4xi32>) -> tensor<2x4xi32>
  %product = linalg.matmul ins(%x, %w : tensor<2x3xi32>, tensor<3x4xi32>)
                           outs(%zeros : tensor<2x4xi32>) -> tensor<2x4xi32>
  %active = linalg.generic {indexing_maps = [#row, #matrix], iterator_types = ["parallel", "parallel"]}
      ins(%bias : tensor<4xi32>) outs(%product : tensor<2x4xi32>) {
  ^bb0(%b: i32, %p: i32):
    %sum = arith.addi %p, %b : i32
    %positive = arith.maxsi %sum, %zero : i32
    linalg.yield %positive : i32
  } -> tensor<2x4xi32>
  %row = tensor.empty() : tensor<4xi32>
  %start = linalg.fill ins(%zero : i32) outs(%row : tensor<4xi32>) -> tensor<4xi32>
  %sums = linalg.reduce { arith.addi } ins(%active : tensor<2x4xi32>) outs(%start : tensor<4xi32>) dimensions = [0]
  return %sums : tensor<4xi32>
}

func.func @main() -> i32 {
  %x = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %w = arith.constant dense<[[1, 0, -1, 2], [0, 1, -1, 2], [1, 1, 1, -3]]> : tensor<3x4xi32>
  %bias = arith.constant dense<[10, 20, 1, 2]> : tensor<4xi32>
  %sums = call @layer(%x, %w, %bias) : (tensor<2x3xi32>, tensor<3x4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %format = llvm.mlir.addressof @format : !llvm.ptr
  affine.for %j = 0 to 4 {
    %sum = tensor.extract %sums[%j] : tensor<4xi32>
    llvm.call @printf(%format, %sum) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  }
  %success = arith.constant 0 : i32
  return %success : i32
}

llvm.mlir.global private constant @format("sum %d\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32
