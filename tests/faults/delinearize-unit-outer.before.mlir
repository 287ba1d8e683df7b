// With an outer bound of 1 the middle digit of a negative index loses its `mod`, and becomes negative.
// FLAGS: --canonicalize
// KIND: value
func.func @f(%i: index) -> index {
  %digits:3 = affine.delinearize_index %i into (1, 2, 1) : index, index, index
  return %digits#1 : index
}
