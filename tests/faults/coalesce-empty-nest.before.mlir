// Two negative bounds give a positive product, so an empty nest runs.
// FLAGS: --affine-loop-coalescing
// KIND: undefined
func.func @f(%flag: memref<i32>, %m: index, %n: index) {
  %seven = arith.constant 7 : i32
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      affine.store %seven, %flag[] : memref<i32>
    }
  }
  return
}
