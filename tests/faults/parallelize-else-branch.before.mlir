// A store in an `else` branch is given the condition of the `then` branch, so a loop that races is made parallel.
// FLAGS: --affine-parallelize
// KIND: race
func.func @f(%last: memref<index>) {
  affine.for %i = 0 to 3 {
    affine.if affine_set<(i) : (i == 0)>(%i) {
    } else {
      affine.store %i, %last[] : memref<index>
    }
  }
  return
}
