// CASE an argument that was freed is kept
// WRONG freed when it was not: scf.if %never => scf.if %other
func.func @src(%m: memref<?xf32>, %p: i1, %other: i1) {
  scf.if %p {
    memref.dealloc %m : memref<?xf32>
  }
  return
}
func.func @tgt(%m: memref<?xf32>, %p: i1, %other: i1) {
  %never = arith.constant false
  scf.if %never {
    memref.dealloc %m : memref<?xf32>
  }
  return
}
// -----
// CASE an argument is freed less often
// WRONG more often: arith.andi => arith.ori
func.func @src(%m: memref<0xf32>, %p: i1, %q: i1) {
  bufferization.dealloc (%m : memref<0xf32>) if (%p)
  return
}
func.func @tgt(%m: memref<0xf32>, %p: i1, %q: i1) {
  %both = arith.andi %p, %q : i1
  bufferization.dealloc (%m : memref<0xf32>) if (%both)
  return
}
// -----
// CASE the argument that is freed is the same
// WRONG the other one: dealloc %a => dealloc %b
func.func @src(%a: memref<2xf32>, %b: memref<2xf32>) {
  %any = memref.cast %a : memref<2xf32> to memref<?xf32>
  memref.dealloc %any : memref<?xf32>
  return
}
func.func @tgt(%a: memref<2xf32>, %b: memref<2xf32>) {
  memref.dealloc %a : memref<2xf32>
  return
}
// -----
// CASE a store to an argument that is then freed is dead
// WRONG on the path that keeps it: memref.store %x, %m[] : memref<f32> => memref.load %m[] : memref<f32>
func.func @src(%m: memref<f32>, %x: f32, %p: i1) {
  memref.store %x, %m[] : memref<f32>
  scf.if %p {
    memref.dealloc %m : memref<f32>
  }
  return
}
func.func @tgt(%m: memref<f32>, %x: f32, %p: i1) {
  scf.if %p {
    memref.dealloc %m : memref<f32>
  } else {
    memref.store %x, %m[] : memref<f32>
  }
  return
}
// -----
// CASE a buffer is freed through the base of its view
// WRONG through the view: dealloc %base : memref<f32> => dealloc %row : memref<6xf32>
// WRONG through a cast of the view: dealloc %base : memref<f32> => dealloc %any : memref<?xf32>
func.func @src() {
  %a = memref.alloc() : memref<2x3xf32>
  memref.dealloc %a : memref<2x3xf32>
  return
}
func.func @tgt() {
  %a = memref.alloc() : memref<2x3xf32>
  %row = memref.collapse_shape %a [[0, 1]] : memref<2x3xf32> into memref<6xf32>
  %any = memref.cast %row : memref<6xf32> to memref<?xf32>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %row
    : memref<6xf32> -> memref<f32>, index, index, index
  memref.dealloc %base : memref<f32>
  return
}
// -----
// CASE a clone of a buffer that is no longer written
// WRONG its source is written: memref.store %x, %spare[] => memref.store %x, %a[]
// WRONG it is written: memref.store %x, %spare[] => memref.store %x, %twin[]
func.func @src(%x: f32) -> f32 {
  return %x : f32
}
func.func @tgt(%x: f32) -> f32 {
  %a = memref.alloc() : memref<f32>
  %spare = memref.alloc() : memref<f32>
  memref.store %x, %a [] : memref<f32>
  %twin = bufferization.clone %a : memref<f32> to memref<f32>
  memref.store %x, %spare[] : memref<f32>
  memref.dealloc %a : memref<f32>
  %r = memref.load %twin[] : memref<f32>
  return %r : f32
}
// -----
// CASE the extents of a shape are its dimensions
// WRONG another dimension: %t, %c1 => %t, %c0
// WRONG a sum for the product: arith.muli => arith.addi
func.func @src(%t: tensor<?x?xf32>) -> (index, index) {
  %c1 = arith.constant 1 : index
  %shape = shape.shape_of %t : tensor<?x?xf32> -> tensor<?xindex>
  %pair = shape.to_extent_tensor %shape : tensor<?xindex> -> tensor<2xindex>
  %last = tensor.extract %pair[%c1] : tensor<2xindex>
  %count = shape.num_elements %shape : tensor<?xindex> -> index
  return %last, %count : index, index
}
func.func @tgt(%t: tensor<?x?xf32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = tensor.dim %t, %c0 : tensor<?x?xf32>
  %last = tensor.dim %t, %c1 : tensor<?x?xf32>
  %count = arith.muli %first, %last : index
  return %last, %count : index, index
}
// -----
// CASE an unpack has no tile to spare
// WRONG the last tile is taken to be full: ceildiv => floordiv
func.func @src(%packed: tensor<?x4xf32>, %plain: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %u = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [4] into %plain : tensor<?x4xf32> -> tensor<?xf32>
  %tiles = tensor.dim %packed, %c0 : tensor<?x4xf32>
  return %tiles : index
}
func.func @tgt(%packed: tensor<?x4xf32>, %plain: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %size = tensor.dim %plain, %c0 : tensor<?xf32>
  %tiles = affine.apply affine_map<()[n] -> (n ceildiv 4)>()[%size]
  return %tiles : index
}
