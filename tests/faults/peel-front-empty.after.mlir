module {
  func.func @f(%arg0: memref<i32>, %arg1: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c7_i32 = arith.constant 7 : i32
    scf.for %arg2 = %c0 to %c1 step %c1 {
      memref.store %c7_i32, %arg0[] : memref<i32>
    }
    scf.for %arg2 = %c1 to %arg1 step %c1 {
      memref.store %c7_i32, %arg0[] : memref<i32>
    }
    return
  }
}
