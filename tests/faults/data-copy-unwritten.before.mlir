// The local buffer is copied back whole, with elements that the loop never wrote.
// FLAGS: --affine-data-copy-generate='generate-dma=0 fast-mem-space=0'
// KIND: uninitialised
func.func @f(%a: memref<4xi32>, %value: i32) {
  affine.for %i = 0 to 2 {
    affine.store %value, %a[%i * 3] : memref<4xi32>
  }
  return
}
