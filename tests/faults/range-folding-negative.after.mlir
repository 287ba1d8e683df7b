module {
  func.func @f() -> index {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c-1 = arith.constant -1 : index
    %0 = arith.muli %c0, %c-1 : index
    %1 = arith.muli %c3, %c-1 : index
    %2 = arith.muli %c1, %c-1 : index
    %3 = scf.for %arg0 = %0 to %1 step %2 iter_args(%arg1 = %c0) -> (index) {
      %4 = arith.addi %arg1, %arg0 : index
      scf.yield %4 : index
    }
    return %3 : index
  }
}
