// A dense layer for IREE: softmax(tanh(x w + b)), for any number of rows.
func.func @dense(%x: tensor<?x32xf32>, %w: tensor<32x64xf32>, %b: tensor<64xf32>)
    -> tensor<?x64xf32> {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x32xf32>
  %empty = tensor.empty(%rows) : tensor<?x64xf32>
  %bias = linalg.broadcast ins(%b : tensor<64xf32>)
      outs(%empty : tensor<?x64xf32>) dimensions = [0]
  %sum = linalg.matmul ins(%x, %w : tensor<?x32xf32>, tensor<32x64xf32>)
      outs(%bias : tensor<?x64xf32>) -> tensor<?x64xf32>
  %active = math.tanh %sum : tensor<?x64xf32>
  %result = linalg.softmax dimension(1) ins(%active : tensor<?x64xf32>)
      outs(%empty : tensor<?x64xf32>) -> tensor<?x64xf32>
  return %result : tensor<?x64xf32>
}
