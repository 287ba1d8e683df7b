// Writing back what was read is dropped, though the read was masked and gave padding.
// FLAGS: --canonicalize
// KIND: value
func.func @f(%a: tensor<2xi32>, %mask: vector<2xi1>, %pad: i32) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %a[%c0], %pad, %mask {in_bounds = [true]} : tensor<2xi32>, vector<2xi32>
  %r = vector.transfer_write %v, %a[%c0] {in_bounds = [true]} : vector<2xi32>, tensor<2xi32>
  return %r : tensor<2xi32>
}
