module {
  func.func @f(%arg0: memref<i32>, %arg1: i32, %arg2: index) {
    affine.store %arg1, %arg0[] : memref<i32>
    affine.for %arg3 = 0 to %arg2 {
    }
    return
  }
}
