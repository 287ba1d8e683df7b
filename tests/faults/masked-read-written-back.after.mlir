module {
  func.func @f(%arg0: tensor<2xi32>, %arg1: vector<2xi1>, %arg2: i32) -> tensor<2xi32> {
    return %arg0 : tensor<2xi32>
  }
}
