// The first iteration is peeled, and runs, also when the loop has none.
// FLAGS: --scf-for-loop-peeling=peel-front=1
// KIND: value
func.func @f(%flag: memref<i32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  scf.for %i = %c0 to %n step %c1 {
    memref.store %seven, %flag[] : memref<i32>
  }
  return
}
