#map = affine_map<()[s0] -> (s0 + ((-s0) floordiv 4) * 4)>
module {
  func.func @f(%arg0: memref<i32>, %arg1: index) {
    %c7_i32 = arith.constant 7 : i32
    affine.for %arg2 = %arg1 to #map()[%arg1] step 4 {
      affine.store %c7_i32, %arg0[] : memref<i32>
      affine.store %c7_i32, %arg0[] : memref<i32>
      affine.store %c7_i32, %arg0[] : memref<i32>
      affine.store %c7_i32, %arg0[] : memref<i32>
    }
    affine.for %arg2 = #map()[%arg1] to 0 {
      affine.store %c7_i32, %arg0[] : memref<i32>
    }
    return
  }
}
