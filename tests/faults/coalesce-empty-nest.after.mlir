#map = affine_map<()[s0] -> (s0)>
#map1 = affine_map<(d0)[s0] -> (d0 * s0)>
#map2 = affine_map<(d0)[s0] -> (d0 mod s0)>
#map3 = affine_map<(d0)[s0] -> (d0 floordiv s0)>
module {
  func.func @f(%arg0: memref<i32>, %arg1: index, %arg2: index) {
    %c7_i32 = arith.constant 7 : i32
    %0 = affine.apply #map()[%arg1]
    %1 = affine.apply #map()[%arg2]
    %2 = affine.apply #map1(%0)[%1]
    affine.for %arg3 = 0 to %2 {
      %3 = affine.apply #map2(%arg3)[%1]
      %4 = affine.apply #map3(%arg3)[%1]
      affine.store %c7_i32, %arg0[] : memref<i32>
    }
    return
  }
}
