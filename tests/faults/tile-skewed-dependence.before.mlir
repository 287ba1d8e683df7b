// A nest is tiled though each element depends on one in the row above and the next column.
// FLAGS: --affine-loop-tile=tile-size=2
// KIND: value
func.func @f(%a: memref<5x5xi32>) {
  affine.for %i = 1 to 5 {
    affine.for %j = 0 to 4 {
      %x = affine.load %a[%i - 1, %j + 1] : memref<5x5xi32>
      affine.store %x, %a[%i, %j] : memref<5x5xi32>
    }
  }
  return
}
