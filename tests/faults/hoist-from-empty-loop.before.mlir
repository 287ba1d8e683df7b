// A store is hoisted out of a loop that may have no iterations.
// FLAGS: --affine-loop-invariant-code-motion
// KIND: value
func.func @f(%flag: memref<i32>, %value: i32, %n: index) {
  affine.for %i = 0 to %n {
    affine.store %value, %flag[] : memref<i32>
  }
  return
}
