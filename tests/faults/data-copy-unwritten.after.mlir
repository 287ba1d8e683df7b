module {
  func.func @f(%arg0: memref<4xi32>, %arg1: i32) {
    %c4 = arith.constant 4 : index
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %alloc = memref.alloc() : memref<4xi32>
    affine.for %arg2 = 0 to 2 {
      affine.store %arg1, %alloc[%arg2 * 3] : memref<4xi32>
    }
    affine.for %arg2 = 0 to 4 {
      %0 = affine.load %alloc[%arg2] : memref<4xi32>
      affine.store %0, %arg0[%arg2] : memref<4xi32>
    }
    memref.dealloc %alloc : memref<4xi32>
    return
  }
}
