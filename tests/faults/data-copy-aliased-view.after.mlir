module {
  func.func @f(%arg0: memref<2xi32>, %arg1: i32, %arg2: i32) {
    %c2 = arith.constant 2 : index
    %c0 = arith.constant 0 : index
    %c2_0 = arith.constant 2 : index
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %subview = memref.subview %arg0[0] [2] [1] : memref<2xi32> to memref<2xi32, strided<[1]>>
    %alloc = memref.alloc() : memref<2xi32>
    %alloc_3 = memref.alloc() : memref<2xi32>
    affine.for %arg3 = 0 to 2 {
      affine.store %arg1, %alloc[%arg3] : memref<2xi32>
      affine.store %arg2, %alloc_3[-%arg3 + 1] : memref<2xi32>
    }
    affine.for %arg3 = 0 to 2 {
      %0 = affine.load %alloc_3[%arg3] : memref<2xi32>
      affine.store %0, %subview[%arg3] : memref<2xi32, strided<[1]>>
    }
    memref.dealloc %alloc_3 : memref<2xi32>
    affine.for %arg3 = 0 to 2 {
      %0 = affine.load %alloc[%arg3] : memref<2xi32>
      affine.store %0, %arg0[%arg3] : memref<2xi32>
    }
    memref.dealloc %alloc : memref<2xi32>
    return
  }
}
