// CASE tile-batch-matvec-interchanged
func.func @src(%arg0: tensor<?x?x?xf32>, %arg1: tensor<?x?xf32>, %arg2: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = linalg.batch_matvec ins(%arg0, %arg1 : tensor<?x?x?xf32>, tensor<?x?xf32>) outs(%arg2 : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
func.func @tgt(%arg0: tensor<?x?x?xf32>, %arg1: tensor<?x?xf32>, %arg2: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %dim = tensor.dim %arg0, %c0 : tensor<?x?x?xf32>
  %c1 = arith.constant 1 : index
  %dim_0 = tensor.dim %arg0, %c1 : tensor<?x?x?xf32>
  %c2 = arith.constant 2 : index
  %dim_1 = tensor.dim %arg0, %c2 : tensor<?x?x?xf32>
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  %0 = scf.for %arg3 = %c0 to %dim_1 step %c5 iter_args(%arg4 = %arg2) -> (tensor<?x?xf32>) {
    %1 = scf.for %arg5 = %c0 to %dim step %c2 iter_args(%arg6 = %arg4) -> (tensor<?x?xf32>) {
      %2 = scf.for %arg7 = %c0 to %dim_0 step %c7 iter_args(%arg8 = %arg6) -> (tensor<?x?xf32>) {
        %3 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 5)>(%arg3)[%dim_1]
        %4 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 2)>(%arg5)[%dim]
        %5 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 7)>(%arg7)[%dim_0]
        %extracted_slice = tensor.extract_slice %arg0[%arg5, %arg7, %arg3] [%4, %5, %3] [1, 1, 1] : tensor<?x?x?xf32> to tensor<?x?x?xf32>
        %extracted_slice_2 = tensor.extract_slice %arg1[%arg5, %arg3] [%4, %3] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
        %extracted_slice_3 = tensor.extract_slice %arg8[%arg5, %arg7] [%4, %5] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
        %6 = linalg.batch_matvec ins(%extracted_slice, %extracted_slice_2 : tensor<?x?x?xf32>, tensor<?x?xf32>) outs(%extracted_slice_3 : tensor<?x?xf32>) -> tensor<?x?xf32>
        %inserted_slice = tensor.insert_slice %6 into %arg8[%arg5, %arg7] [%4, %5] [1, 1] : tensor<?x?xf32> into tensor<?x?xf32>
        scf.yield %inserted_slice : tensor<?x?xf32>
      }
      scf.yield %2 : tensor<?x?xf32>
    }
    scf.yield %1 : tensor<?x?xf32>
  }
  return %0 : tensor<?x?xf32>
}
// WRONG rarely wrong: (-d0 + s0, 5) => (-d0 + s0, 5 - d0 floordiv 1000)

// -----
// CASE tile-outer-product-by-arguments
func.func @src(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>, %arg2: tensor<?x?xf32>, %arg3: index, %arg4: index) -> tensor<?x?xf32> {
  %c1 = arith.constant 1 : index
  %0 = arith.maxsi %arg3, %c1 : index
  %1 = arith.minsi %arg4, %0 : index
  %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0, %arg1 : tensor<?xf32>, tensor<?xf32>) outs(%arg2 : tensor<?x?xf32>) {
  ^bb0(%in: f32, %in_0: f32, %out: f32):
    %3 = arith.mulf %in, %in_0 : f32
    %4 = arith.subf %out, %3 : f32
    linalg.yield %4 : f32
  } -> tensor<?x?xf32>
  return %2 : tensor<?x?xf32>
}
func.func @tgt(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>, %arg2: tensor<?x?xf32>, %arg3: index, %arg4: index) -> tensor<?x?xf32> {
  %c1 = arith.constant 1 : index
  %0 = arith.maxsi %arg3, %c1 : index
  %c0 = arith.constant 0 : index
  %dim = tensor.dim %arg0, %c0 : tensor<?xf32>
  %dim_0 = tensor.dim %arg1, %c0 : tensor<?xf32>
  %1 = scf.for %arg5 = %c0 to %dim step %0 iter_args(%arg6 = %arg2) -> (tensor<?x?xf32>) {
    %2 = scf.for %arg7 = %c0 to %dim_0 step %0 iter_args(%arg8 = %arg6) -> (tensor<?x?xf32>) {
      %3 = affine.min affine_map<(d0)[s0, s1] -> (-d0 + s0, s1)>(%arg5)[%dim, %0]
      %4 = affine.min affine_map<(d0)[s0, s1] -> (-d0 + s0, s1)>(%arg7)[%dim_0, %0]
      %extracted_slice = tensor.extract_slice %arg0[%arg5] [%3] [1] : tensor<?xf32> to tensor<?xf32>
      %extracted_slice_1 = tensor.extract_slice %arg1[%arg7] [%4] [1] : tensor<?xf32> to tensor<?xf32>
      %extracted_slice_2 = tensor.extract_slice %arg8[%arg5, %arg7] [%3, %4] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
      %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%extracted_slice, %extracted_slice_1 : tensor<?xf32>, tensor<?xf32>) outs(%extracted_slice_2 : tensor<?x?xf32>) {
      ^bb0(%in: f32, %in_3: f32, %out: f32):
        %6 = arith.mulf %in, %in_3 : f32
        %7 = arith.subf %out, %6 : f32
        linalg.yield %7 : f32
      } -> tensor<?x?xf32>
      %inserted_slice = tensor.insert_slice %5 into %arg8[%arg5, %arg7] [%3, %4] [1, 1] : tensor<?x?xf32> into tensor<?x?xf32>
      scf.yield %inserted_slice : tensor<?x?xf32>
    }
    scf.yield %2 : tensor<?x?xf32>
  }
  return %1 : tensor<?x?xf32>
}
// WRONG rarely wrong: (-d0 + s0, s1)>(%arg7) => (-d0 + s0, s1, 300)>(%arg7)

// -----
// CASE tile-vecmat-reduction-by-argument
func.func @src(%arg0: tensor<?xf32>, %arg1: tensor<?x?xf32>, %arg2: tensor<?xf32>, %arg3: index) -> tensor<?xf32> {
  %0 = affine.max affine_map<()[s0] -> (s0, 2)>()[%arg3]
  %1 = linalg.vecmat ins(%arg0, %arg1 : tensor<?xf32>, tensor<?x?xf32>) outs(%arg2 : tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}
func.func @tgt(%arg0: tensor<?xf32>, %arg1: tensor<?x?xf32>, %arg2: tensor<?xf32>, %arg3: index) -> tensor<?xf32> {
  %0 = affine.max affine_map<()[s0] -> (s0, 2)>()[%arg3]
  %c0 = arith.constant 0 : index
  %dim = tensor.dim %arg0, %c0 : tensor<?xf32>
  %c1 = arith.constant 1 : index
  %dim_0 = tensor.dim %arg1, %c1 : tensor<?x?xf32>
  %c3 = arith.constant 3 : index
  %1 = scf.for %arg4 = %c0 to %dim_0 step %c3 iter_args(%arg5 = %arg2) -> (tensor<?xf32>) {
    %2 = scf.for %arg6 = %c0 to %dim step %0 iter_args(%arg7 = %arg5) -> (tensor<?xf32>) {
      %3 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 3)>(%arg4)[%dim_0]
      %4 = affine.min affine_map<(d0)[s0, s1] -> (-d0 + s0, s1)>(%arg6)[%dim, %0]
      %extracted_slice = tensor.extract_slice %arg0[%arg6] [%4] [1] : tensor<?xf32> to tensor<?xf32>
      %extracted_slice_1 = tensor.extract_slice %arg1[%arg6, %arg4] [%4, %3] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
      %extracted_slice_2 = tensor.extract_slice %arg7[%arg4] [%3] [1] : tensor<?xf32> to tensor<?xf32>
      %5 = linalg.vecmat ins(%extracted_slice, %extracted_slice_1 : tensor<?xf32>, tensor<?x?xf32>) outs(%extracted_slice_2 : tensor<?xf32>) -> tensor<?xf32>
      %inserted_slice = tensor.insert_slice %5 into %arg7[%arg4] [%3] [1] : tensor<?xf32> into tensor<?xf32>
      scf.yield %inserted_slice : tensor<?xf32>
    }
    scf.yield %2 : tensor<?xf32>
  }
  return %1 : tensor<?xf32>
}
// WRONG wrong: (-d0 + s0, s1) => (-d0 + s0, s1 + 1)

// -----
// CASE tile-strided-dilated-conv
func.func @src(%arg0: tensor<1x?x2xf32>, %arg1: tensor<3x2x?xf32>, %arg2: tensor<1x?x?xf32>) -> tensor<1x?x?xf32> {
  %0 = linalg.conv_1d_nwc_wcf {dilations = dense<2> : tensor<1xi64>, strides = dense<3> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<1x?x2xf32>, tensor<3x2x?xf32>) outs(%arg2 : tensor<1x?x?xf32>) -> tensor<1x?x?xf32>
  return %0 : tensor<1x?x?xf32>
}
func.func @tgt(%arg0: tensor<1x?x2xf32>, %arg1: tensor<3x2x?xf32>, %arg2: tensor<1x?x?xf32>) -> tensor<1x?x?xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %dim = tensor.dim %arg1, %c2 : tensor<3x2x?xf32>
  %dim_0 = tensor.dim %arg2, %c1 : tensor<1x?x?xf32>
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %0 = scf.for %arg3 = %c0 to %dim_0 step %c5 iter_args(%arg4 = %arg2) -> (tensor<1x?x?xf32>) {
    %1 = scf.for %arg5 = %c0 to %dim step %c3 iter_args(%arg6 = %arg4) -> (tensor<1x?x?xf32>) {
      %2 = scf.for %arg7 = %c0 to %c3 step %c2 iter_args(%arg8 = %arg6) -> (tensor<1x?x?xf32>) {
        %3 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 5)>(%arg3)[%dim_0]
        %4 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 3)>(%arg5)[%dim]
        %5 = affine.min affine_map<(d0) -> (-d0 + 3, 2)>(%arg7)
        %6 = affine.apply affine_map<(d0, d1) -> (d0 * 3 + d1 * 2)>(%arg3, %arg7)
        %7 = affine.apply affine_map<(d0, d1) -> (d0 * 3 + d1 * 2 - 4)>(%3, %5)
        %extracted_slice = tensor.extract_slice %arg0[0, %6, 0] [1, %7, 2] [1, 1, 1] : tensor<1x?x2xf32> to tensor<1x?x2xf32>
        %extracted_slice_1 = tensor.extract_slice %arg1[%arg7, 0, %arg5] [%5, 2, %4] [1, 1, 1] : tensor<3x2x?xf32> to tensor<?x2x?xf32>
        %extracted_slice_2 = tensor.extract_slice %arg8[0, %arg3, %arg5] [1, %3, %4] [1, 1, 1] : tensor<1x?x?xf32> to tensor<1x?x?xf32>
        %8 = linalg.conv_1d_nwc_wcf {dilations = dense<2> : tensor<1xi64>, strides = dense<3> : tensor<1xi64>} ins(%extracted_slice, %extracted_slice_1 : tensor<1x?x2xf32>, tensor<?x2x?xf32>) outs(%extracted_slice_2 : tensor<1x?x?xf32>) -> tensor<1x?x?xf32>
        %inserted_slice = tensor.insert_slice %8 into %arg8[0, %arg3, %arg5] [1, %3, %4] [1, 1, 1] : tensor<1x?x?xf32> into tensor<1x?x?xf32>
        scf.yield %inserted_slice : tensor<1x?x?xf32>
      }
      scf.yield %2 : tensor<1x?x?xf32>
    }
    scf.yield %1 : tensor<1x?x?xf32>
  }
  return %0 : tensor<1x?x?xf32>
}
// WRONG wrong: (d0 * 3 + d1 * 2) => (d0 * 3 + d1)

// -----
// CASE tile-three-levels
func.func @src(%arg0: tensor<?x?xi32>, %arg1: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<?x?xi32>) outs(%arg1 : tensor<?x?xi32>) {
  ^bb0(%in: i32, %out: i32):
    %1 = linalg.index 0 : index
    %2 = arith.index_cast %1 : index to i32
    %3 = arith.xori %in, %2 : i32
    linalg.yield %3 : i32
  } -> tensor<?x?xi32>
  return %0 : tensor<?x?xi32>
}
func.func @tgt(%arg0: tensor<?x?xi32>, %arg1: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %c0 = arith.constant 0 : index
  %dim = tensor.dim %arg0, %c0 : tensor<?x?xi32>
  %c1 = arith.constant 1 : index
  %dim_0 = tensor.dim %arg0, %c1 : tensor<?x?xi32>
  %c100 = arith.constant 100 : index
  %0 = scf.for %arg2 = %c0 to %dim_0 step %c100 iter_args(%arg3 = %arg1) -> (tensor<?x?xi32>) {
    %1 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 100)>(%arg2)[%dim_0]
    %extracted_slice = tensor.extract_slice %arg0[0, %arg2] [%dim, %1] [1, 1] : tensor<?x?xi32> to tensor<?x?xi32>
    %extracted_slice_1 = tensor.extract_slice %arg3[%arg2, 0] [%1, %dim] [1, 1] : tensor<?x?xi32> to tensor<?x?xi32>
    %c11 = arith.constant 11 : index
    %c6 = arith.constant 6 : index
    %2 = scf.for %arg4 = %c0 to %1 step %c11 iter_args(%arg5 = %extracted_slice_1) -> (tensor<?x?xi32>) {
      %3 = scf.for %arg6 = %c0 to %dim step %c6 iter_args(%arg7 = %arg5) -> (tensor<?x?xi32>) {
        %4 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 11)>(%arg4)[%1]
        %5 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 6)>(%arg6)[%dim]
        %extracted_slice_2 = tensor.extract_slice %extracted_slice[%arg6, %arg4] [%5, %4] [1, 1] : tensor<?x?xi32> to tensor<?x?xi32>
        %extracted_slice_3 = tensor.extract_slice %arg7[%arg4, %arg6] [%4, %5] [1, 1] : tensor<?x?xi32> to tensor<?x?xi32>
        %c3 = arith.constant 3 : index
        %6 = scf.for %arg8 = %c0 to %4 step %c3 iter_args(%arg9 = %extracted_slice_3) -> (tensor<?x?xi32>) {
          %7 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 3)>(%arg8)[%4]
          %extracted_slice_5 = tensor.extract_slice %extracted_slice_2[0, %arg8] [%5, %7] [1, 1] : tensor<?x?xi32> to tensor<?x?xi32>
          %extracted_slice_6 = tensor.extract_slice %arg9[%arg8, 0] [%7, %5] [1, 1] : tensor<?x?xi32> to tensor<?x?xi32>
          %8 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%extracted_slice_5 : tensor<?x?xi32>) outs(%extracted_slice_6 : tensor<?x?xi32>) {
          ^bb0(%in: i32, %out: i32):
            %9 = linalg.index 0 : index
            %10 = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%arg8)[%9]
            %11 = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%arg4)[%10]
            %12 = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%arg2)[%11]
            %13 = arith.index_cast %12 : index to i32
            %14 = arith.xori %in, %13 : i32
            linalg.yield %14 : i32
          } -> tensor<?x?xi32>
          %inserted_slice_7 = tensor.insert_slice %8 into %arg9[%arg8, 0] [%7, %5] [1, 1] : tensor<?x?xi32> into tensor<?x?xi32>
          scf.yield %inserted_slice_7 : tensor<?x?xi32>
        }
        %inserted_slice_4 = tensor.insert_slice %6 into %arg7[%arg4, %arg6] [%4, %5] [1, 1] : tensor<?x?xi32> into tensor<?x?xi32>
        scf.yield %inserted_slice_4 : tensor<?x?xi32>
      }
      scf.yield %3 : tensor<?x?xi32>
    }
    %inserted_slice = tensor.insert_slice %2 into %arg3[%arg2, 0] [%1, %dim] [1, 1] : tensor<?x?xi32> into tensor<?x?xi32>
    scf.yield %inserted_slice : tensor<?x?xi32>
  }
  return %0 : tensor<?x?xi32>
}
// WRONG rarely wrong: (d0 + s0)>(%arg2) => (d0 mod 4000 + s0)>(%arg2)

// -----
// CASE forall-threads-row-max
func.func @src(%arg0: tensor<?x?xf32>, %arg1: tensor<?xf32>) -> tensor<?xf32> {
  %reduced = linalg.reduce { arith.maximumf } ins(%arg0 : tensor<?x?xf32>) outs(%arg1 : tensor<?xf32>) dimensions = [1] 
  return %reduced : tensor<?xf32>
}
func.func @tgt(%arg0: tensor<?x?xf32>, %arg1: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %dim = tensor.dim %arg0, %c0 : tensor<?x?xf32>
  %c1 = arith.constant 1 : index
  %dim_0 = tensor.dim %arg0, %c1 : tensor<?x?xf32>
  %0 = scf.forall (%arg2) in (7) shared_outs(%arg3 = %arg1) -> (tensor<?xf32>) {
    %1 = affine.min affine_map<(d0)[s0] -> (-(d0 * (s0 ceildiv 7)) + s0, s0 ceildiv 7)>(%arg2)[%dim]
    %2 = affine.max affine_map<(d0) -> (0, d0)>(%1)
    %3 = affine.min affine_map<(d0)[s0] -> (d0 * (s0 ceildiv 7), s0)>(%arg2)[%dim]
    %extracted_slice = tensor.extract_slice %arg0[%3, 0] [%2, %dim_0] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
    %extracted_slice_1 = tensor.extract_slice %arg3[%3] [%2] [1] : tensor<?xf32> to tensor<?xf32>
    %reduced = linalg.reduce { arith.maximumf } ins(%extracted_slice : tensor<?x?xf32>) outs(%extracted_slice_1 : tensor<?xf32>) dimensions = [1] 
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %reduced into %arg3[%3] [%2] [1] : tensor<?xf32> into tensor<?xf32>
    }
  }
  return %0 : tensor<?xf32>
}
// WRONG wrong: (d0 * (s0 ceildiv 7), s0) => (d0 * (s0 ceildiv 7), s0 + 9)

// -----
// CASE forall-then-for-transpose
func.func @src(%arg0: tensor<?x?x?xf32>, %arg1: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %transposed = linalg.transpose ins(%arg0 : tensor<?x?x?xf32>) outs(%arg1 : tensor<?x?x?xf32>) permutation = [2, 0, 1] 
  return %transposed : tensor<?x?x?xf32>
}
func.func @tgt(%arg0: tensor<?x?x?xf32>, %arg1: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %c0 = arith.constant 0 : index
  %dim = tensor.dim %arg0, %c0 : tensor<?x?x?xf32>
  %c1 = arith.constant 1 : index
  %dim_0 = tensor.dim %arg0, %c1 : tensor<?x?x?xf32>
  %c2 = arith.constant 2 : index
  %dim_1 = tensor.dim %arg0, %c2 : tensor<?x?x?xf32>
  %0 = affine.apply affine_map<()[s0] -> (s0 ceildiv 6)>()[%dim_1]
  %1 = affine.apply affine_map<()[s0] -> (s0 ceildiv 3)>()[%dim_0]
  %2 = scf.forall (%arg2, %arg3) in (%0, %1) shared_outs(%arg4 = %arg1) -> (tensor<?x?x?xf32>) {
    %3 = affine.apply affine_map<(d0) -> (d0 * 6)>(%arg2)
    %4 = affine.apply affine_map<(d0) -> (d0 * 3)>(%arg3)
    %5 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 6)>(%3)[%dim_1]
    %6 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 3)>(%4)[%dim_0]
    %extracted_slice = tensor.extract_slice %arg0[0, %4, %3] [%dim, %6, %5] [1, 1, 1] : tensor<?x?x?xf32> to tensor<?x?x?xf32>
    %extracted_slice_2 = tensor.extract_slice %arg4[%3, 0, %4] [%5, %dim, %6] [1, 1, 1] : tensor<?x?x?xf32> to tensor<?x?x?xf32>
    %c4 = arith.constant 4 : index
    %7 = scf.for %arg5 = %c0 to %5 step %c4 iter_args(%arg6 = %extracted_slice_2) -> (tensor<?x?x?xf32>) {
      %8 = scf.for %arg7 = %c0 to %dim step %c2 iter_args(%arg8 = %arg6) -> (tensor<?x?x?xf32>) {
        %9 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 4)>(%arg5)[%5]
        %10 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 2)>(%arg7)[%dim]
        %extracted_slice_3 = tensor.extract_slice %extracted_slice[%arg7, 0, %arg5] [%10, %6, %9] [1, 1, 1] : tensor<?x?x?xf32> to tensor<?x?x?xf32>
        %extracted_slice_4 = tensor.extract_slice %arg8[%arg5, %arg7, 0] [%9, %10, %6] [1, 1, 1] : tensor<?x?x?xf32> to tensor<?x?x?xf32>
        %transposed = linalg.transpose ins(%extracted_slice_3 : tensor<?x?x?xf32>) outs(%extracted_slice_4 : tensor<?x?x?xf32>) permutation = [2, 0, 1] 
        %inserted_slice = tensor.insert_slice %transposed into %arg8[%arg5, %arg7, 0] [%9, %10, %6] [1, 1, 1] : tensor<?x?x?xf32> into tensor<?x?x?xf32>
        scf.yield %inserted_slice : tensor<?x?x?xf32>
      }
      scf.yield %8 : tensor<?x?x?xf32>
    }
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %7 into %arg4[%3, 0, %4] [%5, %dim, %6] [1, 1, 1] : tensor<?x?x?xf32> into tensor<?x?x?xf32>
    }
  }
  return %2 : tensor<?x?x?xf32>
}
// WRONG wrong: (s0 ceildiv 3) => ((s0 + 1) floordiv 3)

// -----
// CASE forall-threads-by-argument
func.func @src(%arg0: tensor<?xf32>, %arg1: tensor<?x?xf32>, %arg2: index) -> tensor<?x?xf32> {
  %0 = affine.max affine_map<()[s0] -> (s0, 1)>()[%arg2]
  %broadcasted = linalg.broadcast ins(%arg0 : tensor<?xf32>) outs(%arg1 : tensor<?x?xf32>) dimensions = [1] 
  return %broadcasted : tensor<?x?xf32>
}
func.func @tgt(%arg0: tensor<?xf32>, %arg1: tensor<?x?xf32>, %arg2: index) -> tensor<?x?xf32> {
  %0 = affine.max affine_map<()[s0] -> (s0, 1)>()[%arg2]
  %c0 = arith.constant 0 : index
  %dim = tensor.dim %arg0, %c0 : tensor<?xf32>
  %c1 = arith.constant 1 : index
  %dim_0 = tensor.dim %arg1, %c1 : tensor<?x?xf32>
  %1 = scf.forall (%arg3) in (%0) shared_outs(%arg4 = %arg1) -> (tensor<?x?xf32>) {
    %2 = affine.min affine_map<(d0)[s0, s1] -> (-(d0 * (s0 ceildiv s1)) + s0, s0 ceildiv s1)>(%arg3)[%dim, %0]
    %3 = affine.max affine_map<(d0) -> (0, d0)>(%2)
    %4 = affine.min affine_map<(d0)[s0, s1] -> (d0 * (s0 ceildiv s1), s0)>(%arg3)[%dim, %0]
    %extracted_slice = tensor.extract_slice %arg0[%4] [%3] [1] : tensor<?xf32> to tensor<?xf32>
    %extracted_slice_1 = tensor.extract_slice %arg4[%4, 0] [%3, %dim_0] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
    %broadcasted = linalg.broadcast ins(%extracted_slice : tensor<?xf32>) outs(%extracted_slice_1 : tensor<?x?xf32>) dimensions = [1] 
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %broadcasted into %arg4[%4, 0] [%3, %dim_0] [1, 1] : tensor<?x?xf32> into tensor<?x?xf32>
    }
  }
  return %1 : tensor<?x?xf32>
}
// WRONG rarely wrong: in (%0) => in (64)
