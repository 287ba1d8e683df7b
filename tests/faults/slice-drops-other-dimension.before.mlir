// When dynamic sizes fold to constants, a slice drops its first unit dimension in place of its last.
// FLAGS: --canonicalize
// KIND: value
func.func @f(%a: tensor<1x2x1xi32>, %i: index, %j: index, %pad: i32) -> vector<1xi32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %row = tensor.extract_slice %a[0, 0, 0] [%c1, %c2, 1] [1, 1, 1] : tensor<1x2x1xi32> to tensor<?x?xi32>
  %v = vector.transfer_read %row[%i, %j], %pad : tensor<?x?xi32>, vector<1xi32>
  return %v : vector<1xi32>
}
