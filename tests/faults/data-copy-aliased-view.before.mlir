// A buffer and a view of it get a local copy each, so the order of their stores is lost.
// FLAGS: --affine-data-copy-generate='generate-dma=0 fast-mem-space=0'
// KIND: value
func.func @f(%a: memref<2xi32>, %x: i32, %y: i32) {
  %view = memref.subview %a[0] [2] [1] : memref<2xi32> to memref<2xi32, strided<[1]>>
  affine.for %i = 0 to 2 {
    affine.store %x, %a[%i] : memref<2xi32>
    affine.store %y, %view[1 - %i] : memref<2xi32, strided<[1]>>
  }
  return
}
