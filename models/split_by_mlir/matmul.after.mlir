module {
  func.func @matmul(%arg0: tensor<?x?xf32>, %arg1: tensor<?x?xf32>, %arg2: tensor<?x?xf32>, %arg3: i32) -> tensor<?x?xf32> {
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %0 = arith.index_cast %arg3 : i32 to index
    %dim = tensor.dim %arg0, %c0 : tensor<?x?xf32>
    %dim_0 = tensor.dim %arg0, %c1 : tensor<?x?xf32>
    %dim_1 = tensor.dim %arg1, %c1 : tensor<?x?xf32>
    %1 = affine.min affine_map<()[s0, s1] -> (s1, s0)>()[%0, %dim]
    %extracted_slice = tensor.extract_slice %arg0[0, 0] [%1, %dim_0] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
    %extracted_slice_2 = tensor.extract_slice %arg1[0, 0] [%dim_0, %dim_1] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
    %extracted_slice_3 = tensor.extract_slice %arg2[0, 0] [%1, %dim_1] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
    %2 = linalg.matmul ins(%extracted_slice, %extracted_slice_2 : tensor<?x?xf32>, tensor<?x?xf32>) outs(%extracted_slice_3 : tensor<?x?xf32>) -> tensor<?x?xf32>
    %inserted_slice = tensor.insert_slice %2 into %arg2[0, 0] [%1, %dim_1] [1, 1] : tensor<?x?xf32> into tensor<?x?xf32>
    %3 = affine.apply affine_map<()[s0, s1] -> (s0 - s1)>()[%dim, %1]
    %extracted_slice_4 = tensor.extract_slice %arg0[%1, 0] [%3, %dim_0] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
    %extracted_slice_5 = tensor.extract_slice %inserted_slice[%1, 0] [%3, %dim_1] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
    %4 = linalg.matmul ins(%extracted_slice_4, %extracted_slice_2 : tensor<?x?xf32>, tensor<?x?xf32>) outs(%extracted_slice_5 : tensor<?x?xf32>) -> tensor<?x?xf32>
    %inserted_slice_6 = tensor.insert_slice %4 into %inserted_slice[%1, 0] [%3, %dim_1] [1, 1] : tensor<?x?xf32> into tensor<?x?xf32>
    return %inserted_slice_6 : tensor<?x?xf32>
  }
}
