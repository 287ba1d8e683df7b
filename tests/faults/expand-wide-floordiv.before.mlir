// The -1 that rounds a quotient down is not sign-extended beyond 64 bits.
// FLAGS: --arith-expand
// KIND: value
func.func @f(%a: i128, %b: i128) -> i128 {
  %r = arith.floordivsi %a, %b : i128
  return %r : i128
}
