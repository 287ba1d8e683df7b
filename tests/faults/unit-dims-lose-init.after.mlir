#map = affine_map<() -> ()>
#map1 = affine_map<() -> (1)>
module {
  func.func @f(%arg0: tensor<1x1xi32>, %arg1: tensor<1x2xi32>) -> tensor<1x2xi32> {
    %collapsed = tensor.collapse_shape %arg0 [] : tensor<1x1xi32> into tensor<i32>
    %collapsed_0 = tensor.collapse_shape %arg1 [[0, 1]] : tensor<1x2xi32> into tensor<2xi32>
    %0 = tensor.empty() : tensor<2xi32>
    %1 = linalg.generic {indexing_maps = [#map, #map1, #map1], iterator_types = []} ins(%collapsed, %collapsed_0 : tensor<i32>, tensor<2xi32>) outs(%0 : tensor<2xi32>) {
    ^bb0(%in: i32, %in_1: i32, %out: i32):
      %2 = arith.addi %in_1, %in : i32
      linalg.yield %2 : i32
    } -> tensor<2xi32>
    %expanded = tensor.expand_shape %1 [[0, 1]] output_shape [1, 2] : tensor<2xi32> into tensor<1x2xi32>
    return %expanded : tensor<1x2xi32>
  }
}
