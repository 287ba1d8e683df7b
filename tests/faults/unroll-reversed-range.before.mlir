// For an empty loop whose bounds are reversed, the clean-up loop runs iterations that never existed.
// FLAGS: --pass-pipeline='builtin.module(func.func(affine-loop-unroll{unroll-factor=4}))'
// KIND: value
func.func @f(%flag: memref<i32>, %low: index) {
  %seven = arith.constant 7 : i32
  affine.for %i = %low to 0 {
    affine.store %seven, %flag[] : memref<i32>
  }
  return
}
