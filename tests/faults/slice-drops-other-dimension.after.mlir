module {
  func.func @f(%arg0: tensor<1x2x1xi32>, %arg1: index, %arg2: index, %arg3: i32) -> vector<1xi32> {
    %extracted_slice = tensor.extract_slice %arg0[0, 0, 0] [1, 2, 1] [1, 1, 1] : tensor<1x2x1xi32> to tensor<2x1xi32>
    %0 = vector.transfer_read %extracted_slice[%arg1, %arg2], %arg3 : tensor<2x1xi32>, vector<1xi32>
    return %0 : vector<1xi32>
  }
}
