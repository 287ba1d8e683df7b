// The loop from 1 to 0 by 2 is empty, but its peeled last iteration runs.
// FLAGS: --scf-for-loop-peeling
// KIND: value
func.func @f(%low: index, %high: index) -> i32 {
  %step = arith.constant 2 : index
  %no = arith.constant 0 : i32
  %yes = arith.constant 1 : i32
  %ran = scf.for %i = %low to %high step %step iter_args(%so_far = %no) -> i32 {
    scf.yield %yes : i32
  }
  return %ran : i32
}
