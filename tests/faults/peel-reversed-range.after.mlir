#map = affine_map<()[s0, s1, s2] -> (s1 - (s1 - s0) mod s2)>
module {
  func.func @f(%arg0: index, %arg1: index) -> i32 {
    %c2 = arith.constant 2 : index
    %c0_i32 = arith.constant 0 : i32
    %c1_i32 = arith.constant 1 : i32
    %0 = affine.apply #map()[%arg0, %arg1, %c2]
    %1 = scf.for %arg2 = %arg0 to %0 step %c2 iter_args(%arg3 = %c0_i32) -> (i32) {
      scf.yield %c1_i32 : i32
    }
    %2 = scf.for %arg2 = %0 to %arg1 step %c2 iter_args(%arg3 = %1) -> (i32) {
      scf.yield %c1_i32 : i32
    }
    return %2 : i32
  }
}
