#map = affine_map<(d0, d1) -> (d0)>
#map1 = affine_map<(d0, d1) -> (d1)>
module {
  func.func @f(%arg0: tensor<2xi32>, %arg1: tensor<2xi32>, %arg2: tensor<3xi32>, %arg3: tensor<2xi32>) -> tensor<2xi32> {
    %0:2 = linalg.generic {indexing_maps = [#map, #map1, #map, #map], iterator_types = ["parallel", "reduction"]} ins(%arg0, %arg2 : tensor<2xi32>, tensor<3xi32>) outs(%arg1, %arg3 : tensor<2xi32>, tensor<2xi32>) {
    ^bb0(%in: i32, %in_0: i32, %out: i32, %out_1: i32):
      %1 = arith.addi %out, %in : i32
      %2 = arith.addi %out_1, %1 : i32
      linalg.yield %1, %2 : i32, i32
    } -> (tensor<2xi32>, tensor<2xi32>)
    return %0#1 : tensor<2xi32>
  }
}
