// A read that runs past the end of a row gets the next row in place of the padding.
// FLAGS: --fold-memref-alias-ops
// KIND: value
func.func @f(%flat: memref<4xi32>, %pad: i32) -> vector<3xi32> {
  %c0 = arith.constant 0 : index
  %rows = memref.expand_shape %flat [[0, 1]] output_shape [2, 2] : memref<4xi32> into memref<2x2xi32>
  %v = vector.transfer_read %rows[%c0, %c0], %pad : memref<2x2xi32>, vector<3xi32>
  return %v : vector<3xi32>
}
