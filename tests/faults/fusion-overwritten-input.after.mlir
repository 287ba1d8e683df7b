module {
  func.func @f(%arg0: memref<2xi32>, %arg1: memref<2xi32>, %arg2: index) {
    affine.for %arg3 = 0 to 2 {
      %0 = affine.load %arg0[%arg3] : memref<2xi32>
      affine.store %0, %arg1[%arg3] : memref<2xi32>
      %1 = affine.load %arg1[%arg3] : memref<2xi32>
      affine.store %1, %arg0[%arg2] : memref<2xi32>
    }
    return
  }
}
