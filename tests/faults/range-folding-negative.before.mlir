// A product with a negative factor is folded into the bounds and the step, and the step becomes negative.
// FLAGS: --scf-for-loop-range-folding
// KIND: undefined
func.func @f() -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %minus = arith.constant -1 : index
  %total = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %c0) -> index {
    %negated = arith.muli %i, %minus : index
    %next = arith.addi %sum, %negated : index
    scf.yield %next : index
  }
  return %total : index
}
