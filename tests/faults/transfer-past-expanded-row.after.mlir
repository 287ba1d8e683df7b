module {
  func.func @f(%arg0: memref<4xi32>, %arg1: i32) -> vector<3xi32> {
    %c0 = arith.constant 0 : index
    %0 = vector.transfer_read %arg0[%c0], %arg1 {in_bounds = [true]} : memref<4xi32>, vector<3xi32>
    return %0 : vector<3xi32>
  }
}
