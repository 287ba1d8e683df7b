// The consumer overwrites an element that a later iteration of the fused producer reads.
// FLAGS: --affine-loop-fusion=mode=producer
// KIND: value
func.func @f(%a: memref<2xi32>, %copy: memref<2xi32>, %k: index) {
  affine.for %i = 0 to 2 {
    %x = affine.load %a[%i] : memref<2xi32>
    affine.store %x, %copy[%i] : memref<2xi32>
  }
  affine.for %i = 0 to 2 {
    %x = affine.load %copy[%i] : memref<2xi32>
    affine.store %x, %a[%k] : memref<2xi32>
  }
  return
}
