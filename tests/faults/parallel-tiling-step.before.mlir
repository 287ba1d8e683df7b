// The bounds test multiplies the inner counter by the step a second time, so iterations are skipped.
// FLAGS: --scf-parallel-loop-tiling='parallel-loop-tile-sizes=3 no-min-max-bounds=1'
// KIND: value
func.func @f(%a: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %seven = arith.constant 7 : i32
  scf.parallel (%i) = (%c0) to (%c4) step (%c2) {
    memref.store %seven, %a[%i] : memref<4xi32>
  }
  return
}
