// The bounds of a clamp are swapped, so the result is always the upper one.
// FLAGS: --math-expand-ops
// KIND: value
func.func @f(%x: f32) -> f32 {
  %lo = arith.constant 0.0 : f32
  %hi = arith.constant 6.0 : f32
  %r = math.clampf %x to [%lo, %hi] : f32
  return %r : f32
}
