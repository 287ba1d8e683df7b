// The initial tensor is replaced by an empty one, though the op writes only one of its elements.
// FLAGS: --linalg-fold-unit-extent-dims
// KIND: uninitialised
#in = affine_map<(i, k) -> (i, k)>
#out = affine_map<(i, k) -> (i, i + 1)>
func.func @f(%a: tensor<1x1xi32>, %init: tensor<1x2xi32>) -> tensor<1x2xi32> {
  %r = linalg.generic {indexing_maps = [#in, #out], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<1x1xi32>) outs(%init : tensor<1x2xi32>) {
  ^bb0(%x: i32, %old: i32):
    %new = arith.addi %old, %x : i32
    linalg.yield %new : i32
  } -> tensor<1x2xi32>
  return %r : tensor<1x2xi32>
}
