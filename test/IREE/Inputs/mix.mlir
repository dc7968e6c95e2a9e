#wide = #iree_codegen.compilation_info<
  lowering_config = #iree_gpu.lowering_config<{workgroup = [64], thread = [1]}>,
  translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [64, 1, 1] subgroup_size = 64>>
#each = affine_map<(i) -> (i)>
func.func @mix(%a: tensor<1023xf16>, %b: tensor<1023xf32>) -> tensor<1023xf16> {
  %empty = tensor.empty() : tensor<1023xf16>
  %result = linalg.generic {indexing_maps = [#each, #each, #each], iterator_types = ["parallel"]}
      ins(%a, %b : tensor<1023xf16>, tensor<1023xf32>) outs(%empty : tensor<1023xf16>) attrs = {compilation_info = #wide} {
  ^bb0(%x: f16, %y: f32, %old: f16):
    %wide = arith.extf %x : f16 to f32
    %product = arith.mulf %wide, %y : f32
    %sum = arith.addf %product, %y : f32
    %narrow = arith.truncf %sum : f32 to f16
    linalg.yield %narrow : f16
  } -> tensor<1023xf16>
  return %result : tensor<1023xf16>
}
