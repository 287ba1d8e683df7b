// A producer that adds to its output is fused under a reduction loop, and adds once for each step of it.
// FLAGS: --linalg-fuse-elementwise-ops
// KIND: value
#row = affine_map<(i, k) -> (i)>
#step = affine_map<(i, k) -> (k)>
#same = affine_map<(i) -> (i)>
func.func @f(%a: tensor<2xi32>, %b: tensor<2xi32>, %steps: tensor<3xi32>, %out: tensor<2xi32>) -> tensor<2xi32> {
  %sum = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%a : tensor<2xi32>) outs(%b : tensor<2xi32>) {
  ^bb0(%x: i32, %old: i32):
    %new = arith.addi %old, %x : i32
    linalg.yield %new : i32
  } -> tensor<2xi32>
  %r = linalg.generic {indexing_maps = [#row, #step, #row], iterator_types = ["parallel", "reduction"]}
      ins(%sum, %steps : tensor<2xi32>, tensor<3xi32>) outs(%out : tensor<2xi32>) {
  ^bb0(%x: i32, %unused: i32, %old: i32):
    %new = arith.addi %old, %x : i32
    linalg.yield %new : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}
