// CASE peel-dot
func.func @src(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>, %arg2: tensor<f32>) -> tensor<f32> {
  %0 = linalg.dot ins(%arg0, %arg1 : tensor<?xf32>, tensor<?xf32>) outs(%arg2 : tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func @tgt(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>, %arg2: tensor<f32>) -> tensor<f32> {
  %c12 = arith.constant 12 : index
  %c0 = arith.constant 0 : index
  %dim = tensor.dim %arg0, %c0 : tensor<?xf32>
  %0 = affine.apply affine_map<()[s0] -> ((s0 floordiv 12) * 12)>()[%dim]
  %1 = scf.for %arg3 = %c0 to %0 step %c12 iter_args(%arg4 = %arg2) -> (tensor<f32>) {
    %extracted_slice = tensor.extract_slice %arg0[%arg3] [12] [1] : tensor<?xf32> to tensor<12xf32>
    %extracted_slice_0 = tensor.extract_slice %arg1[%arg3] [12] [1] : tensor<?xf32> to tensor<12xf32>
    %3 = linalg.dot ins(%extracted_slice, %extracted_slice_0 : tensor<12xf32>, tensor<12xf32>) outs(%arg4 : tensor<f32>) -> tensor<f32>
    scf.yield %3 : tensor<f32>
  }
  %2 = scf.for %arg3 = %0 to %dim step %c12 iter_args(%arg4 = %1) -> (tensor<f32>) {
    %3 = affine.apply affine_map<(d0)[s0] -> (-d0 + s0)>(%arg3)[%dim]
    %extracted_slice = tensor.extract_slice %arg0[%arg3] [%3] [1] : tensor<?xf32> to tensor<?xf32>
    %extracted_slice_0 = tensor.extract_slice %arg1[%arg3] [%3] [1] : tensor<?xf32> to tensor<?xf32>
    %4 = linalg.dot ins(%extracted_slice, %extracted_slice_0 : tensor<?xf32>, tensor<?xf32>) outs(%arg4 : tensor<f32>) -> tensor<f32>
    scf.yield %4 : tensor<f32>
  }
  return %2 : tensor<f32>
}
// WRONG wrong: %arg3 = %0 to %dim => %arg3 = %dim to %dim

// -----
// CASE peel-dynamic-step
func.func @src(%arg0: tensor<?xi32>, %arg1: index, %arg2: index, %arg3: index) -> tensor<?xi32> {
  %0 = arith.maxsi %arg1, %arg2 : index
  %1 = scf.for %arg4 = %arg1 to %0 step %arg3 iter_args(%arg5 = %arg0) -> (tensor<?xi32>) {
    %2 = affine.min affine_map<(d0)[s0, s1] -> (s1, -d0 + s0)>(%arg4)[%0, %arg3]
    %extracted_slice = tensor.extract_slice %arg5[%arg4] [%2] [1] : tensor<?xi32> to tensor<?xi32>
    %3 = linalg.add ins(%extracted_slice, %extracted_slice : tensor<?xi32>, tensor<?xi32>) outs(%extracted_slice : tensor<?xi32>) -> tensor<?xi32>
    %inserted_slice = tensor.insert_slice %3 into %arg5[%arg4] [%2] [1] : tensor<?xi32> into tensor<?xi32>
    scf.yield %inserted_slice : tensor<?xi32>
  }
  return %1 : tensor<?xi32>
}
func.func @tgt(%arg0: tensor<?xi32>, %arg1: index, %arg2: index, %arg3: index) -> tensor<?xi32> {
  %0 = arith.maxsi %arg1, %arg2 : index
  %1 = affine.apply affine_map<()[s0, s1, s2] -> (s1 - (s1 - s0) mod s2)>()[%arg1, %0, %arg3]
  %2 = scf.for %arg4 = %arg1 to %1 step %arg3 iter_args(%arg5 = %arg0) -> (tensor<?xi32>) {
    %extracted_slice = tensor.extract_slice %arg5[%arg4] [%arg3] [1] : tensor<?xi32> to tensor<?xi32>
    %4 = linalg.add ins(%extracted_slice, %extracted_slice : tensor<?xi32>, tensor<?xi32>) outs(%extracted_slice : tensor<?xi32>) -> tensor<?xi32>
    %inserted_slice = tensor.insert_slice %4 into %arg5[%arg4] [%arg3] [1] : tensor<?xi32> into tensor<?xi32>
    scf.yield %inserted_slice : tensor<?xi32>
  }
  %3 = scf.for %arg4 = %1 to %0 step %arg3 iter_args(%arg5 = %2) -> (tensor<?xi32>) {
    %4 = affine.apply affine_map<(d0)[s0] -> (-d0 + s0)>(%arg4)[%0]
    %extracted_slice = tensor.extract_slice %arg5[%arg4] [%4] [1] : tensor<?xi32> to tensor<?xi32>
    %5 = linalg.add ins(%extracted_slice, %extracted_slice : tensor<?xi32>, tensor<?xi32>) outs(%extracted_slice : tensor<?xi32>) -> tensor<?xi32>
    %inserted_slice = tensor.insert_slice %5 into %arg5[%arg4] [%4] [1] : tensor<?xi32> into tensor<?xi32>
    scf.yield %inserted_slice : tensor<?xi32>
  }
  return %3 : tensor<?xi32>
}
// WRONG wrong: (s1 - (s1 - s0) mod s2) => (s1 - s1 mod s2)

// -----
// CASE multisize-columns
func.func @src(%arg0: tensor<?x?xf32>, %arg1: tensor<?x?xf32>, %arg2: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %dim = tensor.dim %arg0, %c1 : tensor<?x?xf32>
  %0 = arith.cmpi sgt, %dim, %c0 : index
  cf.assert %0, "no columns"
  %1 = linalg.sub ins(%arg0, %arg1 : tensor<?x?xf32>, tensor<?x?xf32>) outs(%arg2 : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}
func.func @tgt(%arg0: tensor<?x?xf32>, %arg1: tensor<?x?xf32>, %arg2: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %dim = tensor.dim %arg0, %c1 : tensor<?x?xf32>
  %0 = arith.cmpi sgt, %dim, %c0 : index
  cf.assert %0, "no columns"
  %1 = affine.apply affine_map<()[s0] -> (s0 floordiv ((s0 + 6) floordiv 7))>()[%dim]
  %2 = affine.apply affine_map<()[s0] -> (s0 floordiv ((s0 + 6) floordiv 7) + 1)>()[%dim]
  %3 = affine.apply affine_map<()[s0] -> ((s0 floordiv ((s0 + 6) floordiv 7)) * ((s0 + 6) floordiv 7 - s0 mod ((s0 + 6) floordiv 7)) + (s0 floordiv ((s0 + 6) floordiv 7) + 1) * (s0 mod ((s0 + 6) floordiv 7)))>()[%dim]
  %4 = arith.cmpi eq, %3, %dim : index
  cf.assert %4, "could not compute dynamic multi-size tile shapes"
  %dim_0 = tensor.dim %arg0, %c0 : tensor<?x?xf32>
  %5 = affine.min affine_map<()[s0, s1] -> ((s0 floordiv ((s0 + 6) floordiv 7)) * ((s0 + 6) floordiv 7 - s0 mod ((s0 + 6) floordiv 7)), s1)>()[%dim, %dim]
  %extracted_slice = tensor.extract_slice %arg0[0, 0] [%dim_0, %5] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
  %extracted_slice_1 = tensor.extract_slice %arg1[0, 0] [%dim_0, %5] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
  %extracted_slice_2 = tensor.extract_slice %arg2[0, 0] [%dim_0, %5] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
  %6 = scf.for %arg3 = %c0 to %5 step %1 iter_args(%arg4 = %extracted_slice_2) -> (tensor<?x?xf32>) {
    %9 = affine.min affine_map<(d0)[s0, s1] -> (-d0 + s0, s1 floordiv ((s1 + 6) floordiv 7))>(%arg3)[%5, %dim]
    %extracted_slice_7 = tensor.extract_slice %extracted_slice[0, %arg3] [%dim_0, %9] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
    %extracted_slice_8 = tensor.extract_slice %extracted_slice_1[0, %arg3] [%dim_0, %9] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
    %extracted_slice_9 = tensor.extract_slice %arg4[0, %arg3] [%dim_0, %9] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
    %10 = linalg.sub ins(%extracted_slice_7, %extracted_slice_8 : tensor<?x?xf32>, tensor<?x?xf32>) outs(%extracted_slice_9 : tensor<?x?xf32>) -> tensor<?x?xf32>
    %inserted_slice_10 = tensor.insert_slice %10 into %arg4[0, %arg3] [%dim_0, %9] [1, 1] : tensor<?x?xf32> into tensor<?x?xf32>
    scf.yield %inserted_slice_10 : tensor<?x?xf32>
  }
  %inserted_slice = tensor.insert_slice %6 into %arg2[0, 0] [%dim_0, %5] [1, 1] : tensor<?x?xf32> into tensor<?x?xf32>
  %7 = affine.apply affine_map<()[s0, s1] -> (s0 - s1)>()[%dim, %5]
  %extracted_slice_3 = tensor.extract_slice %arg0[0, %5] [%dim_0, %7] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
  %extracted_slice_4 = tensor.extract_slice %arg1[0, %5] [%dim_0, %7] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
  %extracted_slice_5 = tensor.extract_slice %inserted_slice[0, %5] [%dim_0, %7] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
  %8 = scf.for %arg3 = %c0 to %7 step %2 iter_args(%arg4 = %extracted_slice_5) -> (tensor<?x?xf32>) {
    %9 = affine.min affine_map<(d0)[s0, s1, s2] -> (-d0 + s0 - s1, s2 floordiv ((s2 + 6) floordiv 7) + 1)>(%arg3)[%dim, %5, %dim]
    %extracted_slice_7 = tensor.extract_slice %extracted_slice_3[0, %arg3] [%dim_0, %9] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
    %extracted_slice_8 = tensor.extract_slice %extracted_slice_4[0, %arg3] [%dim_0, %9] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
    %extracted_slice_9 = tensor.extract_slice %arg4[0, %arg3] [%dim_0, %9] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
    %10 = linalg.sub ins(%extracted_slice_7, %extracted_slice_8 : tensor<?x?xf32>, tensor<?x?xf32>) outs(%extracted_slice_9 : tensor<?x?xf32>) -> tensor<?x?xf32>
    %inserted_slice_10 = tensor.insert_slice %10 into %arg4[0, %arg3] [%dim_0, %9] [1, 1] : tensor<?x?xf32> into tensor<?x?xf32>
    scf.yield %inserted_slice_10 : tensor<?x?xf32>
  }
  %inserted_slice_6 = tensor.insert_slice %8 into %inserted_slice[0, %5] [%dim_0, %7] [1, 1] : tensor<?x?xf32> into tensor<?x?xf32>
  return %inserted_slice_6 : tensor<?x?xf32>
}
// WRONG wrong: floordiv 7) + 1)>(%arg3) => floordiv 7))>(%arg3)

// -----
// CASE fuse-square-into-window
func.func @src(%arg0: tensor<?xf32>, %arg1: tensor<4xf32>, %arg2: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.square ins(%arg0 : tensor<?xf32>) outs(%arg0 : tensor<?xf32>) -> tensor<?xf32>
  %1 = linalg.conv_1d ins(%0, %arg1 : tensor<?xf32>, tensor<4xf32>) outs(%arg2 : tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}
func.func @tgt(%arg0: tensor<?xf32>, %arg1: tensor<4xf32>, %arg2: tensor<?xf32>) -> tensor<?xf32> {
  %c6 = arith.constant 6 : index
  %c0 = arith.constant 0 : index
  %dim = tensor.dim %arg2, %c0 : tensor<?xf32>
  %0 = scf.for %arg3 = %c0 to %dim step %c6 iter_args(%arg4 = %arg2) -> (tensor<?xf32>) {
    %1 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 6)>(%arg3)[%dim]
    %2 = affine.apply affine_map<(d0) -> (d0 + 3)>(%1)
    %extracted_slice = tensor.extract_slice %arg0[%arg3] [%2] [1] : tensor<?xf32> to tensor<?xf32>
    %3 = linalg.square ins(%extracted_slice : tensor<?xf32>) outs(%extracted_slice : tensor<?xf32>) -> tensor<?xf32>
    %extracted_slice_0 = tensor.extract_slice %arg4[%arg3] [%1] [1] : tensor<?xf32> to tensor<?xf32>
    %4 = linalg.conv_1d ins(%3, %arg1 : tensor<?xf32>, tensor<4xf32>) outs(%extracted_slice_0 : tensor<?xf32>) -> tensor<?xf32>
    %inserted_slice = tensor.insert_slice %4 into %arg4[%arg3] [%1] [1] : tensor<?xf32> into tensor<?xf32>
    scf.yield %inserted_slice : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}
// WRONG wrong: %arg0[%arg3] => %arg0[0]

// -----
// CASE fuse-two-matvecs
func.func @src(%arg0: tensor<?x?xf32>, %arg1: tensor<?xf32>, %arg2: tensor<?xf32>, %arg3: tensor<?x?xf32>, %arg4: tensor<?xf32>) -> tensor<?xf32> {
  %cst = arith.constant 0.000000e+00 : f32
  %0 = linalg.fill ins(%cst : f32) outs(%arg2 : tensor<?xf32>) -> tensor<?xf32>
  %1 = linalg.matvec ins(%arg0, %arg1 : tensor<?x?xf32>, tensor<?xf32>) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
  %2 = linalg.vecmat ins(%1, %arg3 : tensor<?xf32>, tensor<?x?xf32>) outs(%arg4 : tensor<?xf32>) -> tensor<?xf32>
  return %2 : tensor<?xf32>
}
func.func @tgt(%arg0: tensor<?x?xf32>, %arg1: tensor<?xf32>, %arg2: tensor<?xf32>, %arg3: tensor<?x?xf32>, %arg4: tensor<?xf32>) -> tensor<?xf32> {
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %cst = arith.constant 0.000000e+00 : f32
  %dim = tensor.dim %arg2, %c0 : tensor<?xf32>
  %dim_0 = tensor.dim %arg3, %c1 : tensor<?x?xf32>
  %0 = scf.for %arg5 = %c0 to %dim_0 step %c5 iter_args(%arg6 = %arg4) -> (tensor<?xf32>) {
    %1 = scf.for %arg7 = %c0 to %dim step %c4 iter_args(%arg8 = %arg6) -> (tensor<?xf32>) {
      %2 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 5)>(%arg5)[%dim_0]
      %3 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 4)>(%arg7)[%dim]
      %dim_1 = tensor.dim %arg0, %c1 : tensor<?x?xf32>
      %extracted_slice = tensor.extract_slice %arg0[%arg7, 0] [%3, %dim_1] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
      %extracted_slice_2 = tensor.extract_slice %arg1[0] [%dim_1] [1] : tensor<?xf32> to tensor<?xf32>
      %extracted_slice_3 = tensor.extract_slice %arg2[%arg7] [%3] [1] : tensor<?xf32> to tensor<?xf32>
      %4 = linalg.fill ins(%cst : f32) outs(%extracted_slice_3 : tensor<?xf32>) -> tensor<?xf32>
      %5 = linalg.matvec ins(%extracted_slice, %extracted_slice_2 : tensor<?x?xf32>, tensor<?xf32>) outs(%4 : tensor<?xf32>) -> tensor<?xf32>
      %extracted_slice_4 = tensor.extract_slice %arg3[%arg7, %arg5] [%3, %2] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
      %extracted_slice_5 = tensor.extract_slice %arg8[%arg5] [%2] [1] : tensor<?xf32> to tensor<?xf32>
      %6 = linalg.vecmat ins(%5, %extracted_slice_4 : tensor<?xf32>, tensor<?x?xf32>) outs(%extracted_slice_5 : tensor<?xf32>) -> tensor<?xf32>
      %inserted_slice = tensor.insert_slice %6 into %arg8[%arg5] [%2] [1] : tensor<?xf32> into tensor<?xf32>
      scf.yield %inserted_slice : tensor<?xf32>
    }
    scf.yield %1 : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}
// WRONG wrong: %arg0[%arg7, 0] => %arg0[0, 0]

// -----
// CASE partial-sums-of-squares
func.func @src(%arg0: tensor<?x?xi32>, %arg1: tensor<?xi32>) -> tensor<?xi32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg0 : tensor<?x?xi32>) outs(%arg1 : tensor<?xi32>) {
  ^bb0(%in: i32, %out: i32):
    %1 = arith.muli %in, %in : i32
    %2 = arith.addi %1, %out : i32
    linalg.yield %2 : i32
  } -> tensor<?xi32>
  return %0 : tensor<?xi32>
}
func.func @tgt(%arg0: tensor<?x?xi32>, %arg1: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %dim = tensor.dim %arg0, %c0 : tensor<?x?xi32>
  %c1 = arith.constant 1 : index
  %dim_0 = tensor.dim %arg0, %c1 : tensor<?x?xi32>
  %0 = tensor.empty(%dim_0) : tensor<?x6xi32>
  %c0_i32 = arith.constant 0 : i32
  %1 = linalg.fill ins(%c0_i32 : i32) outs(%0 : tensor<?x6xi32>) -> tensor<?x6xi32>
  %c6 = arith.constant 6 : index
  %2 = scf.for %arg2 = %c0 to %dim step %c6 iter_args(%arg3 = %1) -> (tensor<?x6xi32>) {
    %3 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 6)>(%arg2)[%dim]
    %extracted_slice = tensor.extract_slice %arg0[%arg2, 0] [%3, %dim_0] [1, 1] : tensor<?x?xi32> to tensor<?x?xi32>
    %extracted_slice_1 = tensor.extract_slice %arg3[0, 0] [%dim_0, %3] [1, 1] : tensor<?x6xi32> to tensor<?x?xi32>
    %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%extracted_slice : tensor<?x?xi32>) outs(%extracted_slice_1 : tensor<?x?xi32>) {
    ^bb0(%in: i32, %out: i32):
      %5 = arith.muli %in, %in : i32
      %6 = arith.addi %5, %out : i32
      linalg.yield %6 : i32
    } -> tensor<?x?xi32>
    %inserted_slice = tensor.insert_slice %4 into %arg3[0, 0] [%dim_0, %3] [1, 1] : tensor<?x?xi32> into tensor<?x6xi32>
    scf.yield %inserted_slice : tensor<?x6xi32>
  }
  %reduced = linalg.reduce ins(%2 : tensor<?x6xi32>) outs(%arg1 : tensor<?xi32>) dimensions = [1] 
    (%in: i32, %init: i32) {
      %3 = arith.addi %in, %init : i32
      linalg.yield %3 : i32
    }
  return %reduced : tensor<?xi32>
}
// WRONG rarely wrong: (-d0 + s0, 6) => (-d0 + s0, 6, 5 + (d0 + 6) mod 6006)

// -----
// CASE partial-maxima-by-threads
func.func @src(%arg0: tensor<?x?xi32>, %arg1: tensor<?xi32>) -> tensor<?xi32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg0 : tensor<?x?xi32>) outs(%arg1 : tensor<?xi32>) {
  ^bb0(%in: i32, %out: i32):
    %1 = arith.muli %in, %in : i32
    %2 = arith.maxsi %1, %out : i32
    linalg.yield %2 : i32
  } -> tensor<?xi32>
  return %0 : tensor<?xi32>
}
func.func @tgt(%arg0: tensor<?x?xi32>, %arg1: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %dim = tensor.dim %arg0, %c0 : tensor<?x?xi32>
  %c1 = arith.constant 1 : index
  %dim_0 = tensor.dim %arg0, %c1 : tensor<?x?xi32>
  %0 = tensor.empty(%dim_0) : tensor<?x3xi32>
  %c-2147483648_i32 = arith.constant -2147483648 : i32
  %1 = linalg.fill ins(%c-2147483648_i32 : i32) outs(%0 : tensor<?x3xi32>) -> tensor<?x3xi32>
  %2 = scf.forall (%arg2) in (3) shared_outs(%arg3 = %1) -> (tensor<?x3xi32>) {
    %3 = affine.min affine_map<(d0)[s0] -> (-(d0 * (s0 ceildiv 3)) + s0, s0 ceildiv 3)>(%arg2)[%dim]
    %4 = affine.max affine_map<(d0) -> (0, d0)>(%3)
    %5 = affine.min affine_map<(d0)[s0] -> (d0 * (s0 ceildiv 3), s0)>(%arg2)[%dim]
    %extracted_slice = tensor.extract_slice %arg0[%5, 0] [%4, %dim_0] [1, 1] : tensor<?x?xi32> to tensor<?x?xi32>
    %extracted_slice_1 = tensor.extract_slice %arg3[0, %arg2] [%dim_0, 1] [1, 1] : tensor<?x3xi32> to tensor<?xi32>
    %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%extracted_slice : tensor<?x?xi32>) outs(%extracted_slice_1 : tensor<?xi32>) {
    ^bb0(%in: i32, %out: i32):
      %7 = arith.muli %in, %in : i32
      %8 = arith.maxsi %7, %out : i32
      linalg.yield %8 : i32
    } -> tensor<?xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %6 into %arg3[0, %arg2] [%dim_0, 1] [1, 1] : tensor<?xi32> into tensor<?x3xi32>
    }
  }
  %reduced = linalg.reduce ins(%2 : tensor<?x3xi32>) outs(%arg1 : tensor<?xi32>) dimensions = [1] 
    (%in: i32, %init: i32) {
      %3 = arith.maxsi %in, %init : i32
      linalg.yield %3 : i32
    }
  return %reduced : tensor<?xi32>
}
// WRONG rarely wrong: -2147483648 : i32 => -2147483647 : i32

// -----
// CASE tile-argmin
func.func @src(%arg0: tensor<?x?xf32>, %arg1: tensor<?xf32>, %arg2: tensor<?xi32>) -> (tensor<?xf32>, tensor<?xi32>) {
  %0:2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg0 : tensor<?x?xf32>) outs(%arg1, %arg2 : tensor<?xf32>, tensor<?xi32>) {
  ^bb0(%in: f32, %out: f32, %out_0: i32):
    %1 = linalg.index 1 : index
    %2 = arith.index_cast %1 : index to i32
    %3 = arith.cmpf olt, %in, %out : f32
    %4 = arith.select %3, %in, %out : f32
    %5 = arith.select %3, %2, %out_0 : i32
    linalg.yield %4, %5 : f32, i32
  } -> (tensor<?xf32>, tensor<?xi32>)
  return %0#0, %0#1 : tensor<?xf32>, tensor<?xi32>
}
func.func @tgt(%arg0: tensor<?x?xf32>, %arg1: tensor<?xf32>, %arg2: tensor<?xi32>) -> (tensor<?xf32>, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %dim = tensor.dim %arg0, %c0 : tensor<?x?xf32>
  %c1 = arith.constant 1 : index
  %dim_0 = tensor.dim %arg0, %c1 : tensor<?x?xf32>
  %c4 = arith.constant 4 : index
  %c9 = arith.constant 9 : index
  %0:2 = scf.for %arg3 = %c0 to %dim step %c4 iter_args(%arg4 = %arg1, %arg5 = %arg2) -> (tensor<?xf32>, tensor<?xi32>) {
    %1:2 = scf.for %arg6 = %c0 to %dim_0 step %c9 iter_args(%arg7 = %arg4, %arg8 = %arg5) -> (tensor<?xf32>, tensor<?xi32>) {
      %2 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 4)>(%arg3)[%dim]
      %3 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 9)>(%arg6)[%dim_0]
      %extracted_slice = tensor.extract_slice %arg0[%arg3, %arg6] [%2, %3] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
      %extracted_slice_1 = tensor.extract_slice %arg7[%arg3] [%2] [1] : tensor<?xf32> to tensor<?xf32>
      %extracted_slice_2 = tensor.extract_slice %arg8[%arg3] [%2] [1] : tensor<?xi32> to tensor<?xi32>
      %4:2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%extracted_slice : tensor<?x?xf32>) outs(%extracted_slice_1, %extracted_slice_2 : tensor<?xf32>, tensor<?xi32>) {
      ^bb0(%in: f32, %out: f32, %out_4: i32):
        %5 = linalg.index 1 : index
        %6 = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%arg6)[%5]
        %7 = arith.index_cast %6 : index to i32
        %8 = arith.cmpf olt, %in, %out : f32
        %9 = arith.select %8, %in, %out : f32
        %10 = arith.select %8, %7, %out_4 : i32
        linalg.yield %9, %10 : f32, i32
      } -> (tensor<?xf32>, tensor<?xi32>)
      %inserted_slice = tensor.insert_slice %4#0 into %arg7[%arg3] [%2] [1] : tensor<?xf32> into tensor<?xf32>
      %inserted_slice_3 = tensor.insert_slice %4#1 into %arg8[%arg3] [%2] [1] : tensor<?xi32> into tensor<?xi32>
      scf.yield %inserted_slice, %inserted_slice_3 : tensor<?xf32>, tensor<?xi32>
    }
    scf.yield %1#0, %1#1 : tensor<?xf32>, tensor<?xi32>
  }
  return %0#0, %0#1 : tensor<?xf32>, tensor<?xi32>
}
// WRONG wrong: cmpf olt => cmpf ole
