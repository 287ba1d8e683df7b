// CASE delinearize-eight-expanded
func.func @src(%arg0: index, %arg1: index, %arg2: index, %arg3: index, %arg4: index, %arg5: index, %arg6: index, %arg7: index, %arg8: index) -> (index, index, index, index, index, index, index, index, index) {
  %0:9 = affine.delinearize_index %arg0 into (%arg1, %arg2, %arg3, %arg4, %arg5, %arg6, %arg7, %arg8) : index, index, index, index, index, index, index, index, index
  return %0#0, %0#1, %0#2, %0#3, %0#4, %0#5, %0#6, %0#7, %0#8 : index, index, index, index, index, index, index, index, index
}
func.func @tgt(%arg0: index, %arg1: index, %arg2: index, %arg3: index, %arg4: index, %arg5: index, %arg6: index, %arg7: index, %arg8: index) -> (index, index, index, index, index, index, index, index, index) {
  %c0 = arith.constant 0 : index
  %0 = arith.muli %arg8, %arg7 overflow<nsw, nuw> : index
  %1 = arith.muli %0, %arg6 overflow<nsw, nuw> : index
  %2 = arith.muli %1, %arg5 overflow<nsw, nuw> : index
  %3 = arith.muli %2, %arg4 overflow<nsw, nuw> : index
  %4 = arith.muli %3, %arg3 overflow<nsw, nuw> : index
  %5 = arith.muli %4, %arg2 overflow<nsw, nuw> : index
  %6 = arith.muli %5, %arg1 overflow<nsw, nuw> : index
  %7 = arith.floordivsi %arg0, %6 : index
  %8 = arith.remsi %arg0, %6 : index
  %9 = arith.cmpi slt, %8, %c0 : index
  %10 = arith.addi %8, %6 overflow<nsw> : index
  %11 = arith.select %9, %10, %8 : index
  %12 = arith.divsi %11, %5 : index
  %13 = arith.remsi %arg0, %5 : index
  %14 = arith.cmpi slt, %13, %c0 : index
  %15 = arith.addi %13, %5 overflow<nsw> : index
  %16 = arith.select %14, %15, %13 : index
  %17 = arith.divsi %16, %4 : index
  %18 = arith.remsi %arg0, %4 : index
  %19 = arith.cmpi slt, %18, %c0 : index
  %20 = arith.addi %18, %4 overflow<nsw> : index
  %21 = arith.select %19, %20, %18 : index
  %22 = arith.divsi %21, %3 : index
  %23 = arith.remsi %arg0, %3 : index
  %24 = arith.cmpi slt, %23, %c0 : index
  %25 = arith.addi %23, %3 overflow<nsw> : index
  %26 = arith.select %24, %25, %23 : index
  %27 = arith.divsi %26, %2 : index
  %28 = arith.remsi %arg0, %2 : index
  %29 = arith.cmpi slt, %28, %c0 : index
  %30 = arith.addi %28, %2 overflow<nsw> : index
  %31 = arith.select %29, %30, %28 : index
  %32 = arith.divsi %31, %1 : index
  %33 = arith.remsi %arg0, %1 : index
  %34 = arith.cmpi slt, %33, %c0 : index
  %35 = arith.addi %33, %1 overflow<nsw> : index
  %36 = arith.select %34, %35, %33 : index
  %37 = arith.divsi %36, %0 : index
  %38 = arith.remsi %arg0, %0 : index
  %39 = arith.cmpi slt, %38, %c0 : index
  %40 = arith.addi %38, %0 overflow<nsw> : index
  %41 = arith.select %39, %40, %38 : index
  %42 = arith.divsi %41, %arg8 : index
  %43 = arith.remsi %arg0, %arg8 : index
  %44 = arith.cmpi slt, %43, %c0 : index
  %45 = arith.addi %43, %arg8 overflow<nsw> : index
  %46 = arith.select %44, %45, %43 : index
  return %7, %12, %17, %22, %27, %32, %37, %42, %46 : index, index, index, index, index, index, index, index, index
}
// WRONG wrong: %25 = arith.addi %23, %3 => %25 = arith.addi %23, %2

// -----
// CASE linearize-eight-cancelled
func.func @src(%arg0: index, %arg1: index, %arg2: index, %arg3: index, %arg4: index, %arg5: index, %arg6: index, %arg7: index, %arg8: index, %arg9: index, %arg10: index, %arg11: index, %arg12: index, %arg13: index, %arg14: index) -> (index, index, index, index, index, index, index) {
  %0 = affine.linearize_index disjoint [%arg0, %arg1, %arg2, %arg3, %arg4, %arg5, %arg6, %arg7] by (%arg8, %arg9, %arg10, 6, %arg11, %arg12, %arg13, %arg14) : index
  %1:7 = affine.delinearize_index %0 into (%arg10, 6, %arg11, %arg12, %arg13, %arg14) : index, index, index, index, index, index, index
  return %1#0, %1#1, %1#2, %1#3, %1#4, %1#5, %1#6 : index, index, index, index, index, index, index
}
func.func @tgt(%arg0: index, %arg1: index, %arg2: index, %arg3: index, %arg4: index, %arg5: index, %arg6: index, %arg7: index, %arg8: index, %arg9: index, %arg10: index, %arg11: index, %arg12: index, %arg13: index, %arg14: index) -> (index, index, index, index, index, index, index) {
  %0 = affine.linearize_index disjoint [%arg0, %arg1] by (%arg8, %arg9) : index
  return %0, %arg2, %arg3, %arg4, %arg5, %arg6, %arg7 : index, index, index, index, index, index, index
}
// WRONG wrong: by (%arg8, %arg9) => by (%arg8, %arg10)

// -----
// CASE delinearize-relinearized
func.func @src(%arg0: index, %arg1: index, %arg2: index, %arg3: index, %arg4: index, %arg5: index, %arg6: index, %arg7: index, %arg8: index, %arg9: index) -> index {
  %0:8 = affine.delinearize_index %arg0 into (%arg2, %arg3, %arg4, %arg5, %arg6, %arg7, %arg8, %arg9) : index, index, index, index, index, index, index, index
  %1 = affine.linearize_index [%0#0, %0#1, %0#2, %0#3, %0#4, %0#5, %0#6, %0#7, %arg1] by (%arg2, %arg3, %arg4, %arg5, %arg6, %arg7, %arg8, %arg9, 10) : index
  return %1 : index
}
func.func @tgt(%arg0: index, %arg1: index, %arg2: index, %arg3: index, %arg4: index, %arg5: index, %arg6: index, %arg7: index, %arg8: index, %arg9: index) -> index {
  %0 = affine.apply affine_map<()[s0, s1, s2, s3, s4, s5, s6, s7] -> (s7 floordiv (s0 * (s1 * (s2 * (s3 * (s4 * (s5 * s6)))))))>()[%arg3, %arg4, %arg5, %arg6, %arg7, %arg8, %arg9, %arg0]
  %1 = affine.apply affine_map<()[s0, s1, s2, s3, s4, s5, s6, s7] -> ((s7 mod (s0 * (s1 * (s2 * (s3 * (s4 * (s5 * s6))))))) floordiv (s1 * (s2 * (s3 * (s4 * (s5 * s6))))))>()[%arg3, %arg4, %arg5, %arg6, %arg7, %arg8, %arg9, %arg0]
  %2 = affine.apply affine_map<()[s0, s1, s2, s3, s4, s5, s6, s7] -> (((s7 mod (s0 * (s1 * (s2 * (s3 * (s4 * (s5 * s6))))))) mod (s1 * (s2 * (s3 * (s4 * (s5 * s6)))))) floordiv (s2 * (s3 * (s4 * (s5 * s6)))))>()[%arg3, %arg4, %arg5, %arg6, %arg7, %arg8, %arg9, %arg0]
  %3 = affine.apply affine_map<()[s0, s1, s2, s3, s4, s5, s6, s7] -> ((((s7 mod (s0 * (s1 * (s2 * (s3 * (s4 * (s5 * s6))))))) mod (s1 * (s2 * (s3 * (s4 * (s5 * s6)))))) mod (s2 * (s3 * (s4 * (s5 * s6))))) floordiv (s3 * (s4 * (s5 * s6))))>()[%arg3, %arg4, %arg5, %arg6, %arg7, %arg8, %arg9, %arg0]
  %4 = affine.apply affine_map<()[s0, s1, s2, s3, s4, s5, s6, s7] -> (((((s7 mod (s0 * (s1 * (s2 * (s3 * (s4 * (s5 * s6))))))) mod (s1 * (s2 * (s3 * (s4 * (s5 * s6)))))) mod (s2 * (s3 * (s4 * (s5 * s6))))) mod (s3 * (s4 * (s5 * s6)))) floordiv (s4 * (s5 * s6)))>()[%arg3, %arg4, %arg5, %arg6, %arg7, %arg8, %arg9, %arg0]
  %5 = affine.apply affine_map<()[s0, s1, s2, s3, s4, s5, s6, s7] -> ((((((s7 mod (s0 * (s1 * (s2 * (s3 * (s4 * (s5 * s6))))))) mod (s1 * (s2 * (s3 * (s4 * (s5 * s6)))))) mod (s2 * (s3 * (s4 * (s5 * s6))))) mod (s3 * (s4 * (s5 * s6)))) mod (s4 * (s5 * s6))) floordiv (s5 * s6))>()[%arg3, %arg4, %arg5, %arg6, %arg7, %arg8, %arg9, %arg0]
  %6 = affine.apply affine_map<()[s0, s1, s2, s3, s4, s5, s6, s7] -> (((((((s7 mod (s0 * (s1 * (s2 * (s3 * (s4 * (s5 * s6))))))) mod (s1 * (s2 * (s3 * (s4 * (s5 * s6)))))) mod (s2 * (s3 * (s4 * (s5 * s6))))) mod (s3 * (s4 * (s5 * s6)))) mod (s4 * (s5 * s6))) mod (s5 * s6)) floordiv s6)>()[%arg3, %arg4, %arg5, %arg6, %arg7, %arg8, %arg9, %arg0]
  %7 = affine.apply affine_map<()[s0, s1, s2, s3, s4, s5, s6, s7] -> (((((((s7 mod (s0 * (s1 * (s2 * (s3 * (s4 * (s5 * s6))))))) mod (s1 * (s2 * (s3 * (s4 * (s5 * s6)))))) mod (s2 * (s3 * (s4 * (s5 * s6))))) mod (s3 * (s4 * (s5 * s6)))) mod (s4 * (s5 * s6))) mod (s5 * s6)) mod s6)>()[%arg3, %arg4, %arg5, %arg6, %arg7, %arg8, %arg9, %arg0]
  %8 = affine.apply affine_map<()[s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, s12, s13, s14, s15] -> (s7 * 10 + s8 + s0 * (((((((s14 * s15) * s13) * s12) * s11) * s10) * s9) * 10) + s1 * ((((((s14 * s15) * s13) * s12) * s11) * s10) * 10) + s2 * (((((s14 * s15) * s13) * s12) * s11) * 10) + s3 * ((((s14 * s15) * s13) * s12) * 10) + s4 * (((s14 * s15) * s13) * 10) + s5 * ((s14 * s15) * 10) + s6 * (s15 * 10))>()[%0, %1, %2, %3, %4, %5, %6, %7, %arg1, %arg3, %arg4, %arg5, %arg6, %arg7, %arg8, %arg9]
  return %8 : index
}
// WRONG wrong: (s14 * s15) * 10) => (s14 * s14) * 10)

// -----
// CASE strided-slice-of-collapse
func.func @src(%arg0: tensor<?x3x?x?xf32>, %arg1: index, %arg2: index) -> tensor<?x2xf32> {
  %collapsed = tensor.collapse_shape %arg0 [[0, 1, 2], [3]] : tensor<?x3x?x?xf32> into tensor<?x?xf32>
  %extracted_slice = tensor.extract_slice %collapsed[%arg1, 1] [%arg2, 2] [3, 2] : tensor<?x?xf32> to tensor<?x2xf32>
  return %extracted_slice : tensor<?x2xf32>
}
func.func @tgt(%arg0: tensor<?x3x?x?xf32>, %arg1: index, %arg2: index) -> tensor<?x2xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c0 = arith.constant 0 : index
  %0 = tensor.empty(%arg2) : tensor<?x2xf32>
  %dim = tensor.dim %arg0, %c0 : tensor<?x3x?x?xf32>
  %dim_0 = tensor.dim %arg0, %c2 : tensor<?x3x?x?xf32>
  %1 = scf.for %arg3 = %c0 to %arg2 step %c1 iter_args(%arg4 = %0) -> (tensor<?x2xf32>) {
    %2 = affine.apply affine_map<(d0)[s0] -> (d0 * 3 + s0)>(%arg3)[%arg1]
    %3:3 = affine.delinearize_index %2 into (%dim, 3, %dim_0) : index, index, index
    %extracted_slice = tensor.extract_slice %arg0[%3#0, %3#1, %3#2, 1] [1, 1, 1, 2] [1, 1, 1, 2] : tensor<?x3x?x?xf32> to tensor<1x1x1x2xf32>
    %collapsed = tensor.collapse_shape %extracted_slice [[0, 1, 2], [3]] : tensor<1x1x1x2xf32> into tensor<1x2xf32>
    %inserted_slice = tensor.insert_slice %collapsed into %arg4[%arg3, 0] [1, 2] [1, 1] : tensor<1x2xf32> into tensor<?x2xf32>
    scf.yield %inserted_slice : tensor<?x2xf32>
  }
  return %1 : tensor<?x2xf32>
}
// WRONG wrong: into (%dim, 3, %dim_0) => into (%dim, %dim_0, 3)

// -----
// CASE slice-of-two-collapses-forall
func.func @src(%arg0: tensor<?x?x?x?x?xi32>, %arg1: index, %arg2: index, %arg3: index, %arg4: index, %arg5: index) -> tensor<?x?xi32> {
  %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2, 3, 4]] : tensor<?x?x?x?x?xi32> into tensor<?x?xi32>
  %extracted_slice = tensor.extract_slice %collapsed[%arg1, %arg3] [%arg2, %arg4] [1, %arg5] : tensor<?x?xi32> to tensor<?x?xi32>
  return %extracted_slice : tensor<?x?xi32>
}
func.func @tgt(%arg0: tensor<?x?x?x?x?xi32>, %arg1: index, %arg2: index, %arg3: index, %arg4: index, %arg5: index) -> tensor<?x?xi32> {
  %c4 = arith.constant 4 : index
  %c3 = arith.constant 3 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %0 = tensor.empty(%arg2, %arg4) : tensor<?x?xi32>
  %dim = tensor.dim %arg0, %c0 : tensor<?x?x?x?x?xi32>
  %dim_0 = tensor.dim %arg0, %c1 : tensor<?x?x?x?x?xi32>
  %dim_1 = tensor.dim %arg0, %c2 : tensor<?x?x?x?x?xi32>
  %dim_2 = tensor.dim %arg0, %c3 : tensor<?x?x?x?x?xi32>
  %dim_3 = tensor.dim %arg0, %c4 : tensor<?x?x?x?x?xi32>
  %1 = scf.forall (%arg6, %arg7) in (%arg2, %arg4) shared_outs(%arg8 = %0) -> (tensor<?x?xi32>) {
    %2 = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%arg6)[%arg1]
    %3:2 = affine.delinearize_index %2 into (%dim, %dim_0) : index, index
    %4 = affine.apply affine_map<(d0)[s0, s1] -> (d0 * s1 + s0)>(%arg7)[%arg3, %arg5]
    %5:3 = affine.delinearize_index %4 into (%dim_1, %dim_2, %dim_3) : index, index, index
    %extracted_slice = tensor.extract_slice %arg0[%3#0, %3#1, %5#0, %5#1, %5#2] [1, 1, 1, 1, 1] [1, 1, 1, 1, 1] : tensor<?x?x?x?x?xi32> to tensor<1x1x1x1x1xi32>
    %collapsed = tensor.collapse_shape %extracted_slice [[0, 1], [2, 3, 4]] : tensor<1x1x1x1x1xi32> into tensor<1x1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %collapsed into %arg8[%arg6, %arg7] [1, 1] [1, 1] : tensor<1x1xi32> into tensor<?x?xi32>
    }
  }
  return %1 : tensor<?x?xi32>
}
// WRONG rarely wrong: (d0 * s1 + s0) => ((d0 mod 500) * s1 + s0)

// -----
// CASE masked-vectorized-transpose-add
func.func @src(%arg0: tensor<?x?xf32>, %arg1: tensor<?xf32>, %arg2: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0, %arg1 : tensor<?x?xf32>, tensor<?xf32>) outs(%arg2 : tensor<?x?xf32>) {
  ^bb0(%in: f32, %in_0: f32, %out: f32):
    %1 = arith.addf %in, %in_0 : f32
    linalg.yield %1 : f32
  } -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
func.func @tgt(%arg0: tensor<?x?xf32>, %arg1: tensor<?xf32>, %arg2: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = ub.poison : f32
  %c8 = arith.constant 8 : index
  %c4 = arith.constant 4 : index
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %dim = tensor.dim %arg0, %c0 : tensor<?x?xf32>
  %dim_0 = tensor.dim %arg0, %c1 : tensor<?x?xf32>
  %1 = scf.for %arg3 = %c0 to %dim_0 step %c4 iter_args(%arg4 = %arg2) -> (tensor<?x?xf32>) {
    %2 = scf.for %arg5 = %c0 to %dim step %c8 iter_args(%arg6 = %arg4) -> (tensor<?x?xf32>) {
      %3 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 4)>(%arg3)[%dim_0]
      %4 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 8)>(%arg5)[%dim]
      %extracted_slice = tensor.extract_slice %arg0[%arg5, %arg3] [%4, %3] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
      %extracted_slice_1 = tensor.extract_slice %arg1[%arg5] [%4] [1] : tensor<?xf32> to tensor<?xf32>
      %extracted_slice_2 = tensor.extract_slice %arg6[%arg3, %arg5] [%3, %4] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
      %5 = vector.create_mask %4, %3 : vector<8x4xi1>
      %6 = vector.transfer_read %extracted_slice[%c0, %c0], %0, %5 {in_bounds = [true, true], permutation_map = affine_map<(d0, d1) -> (d1, d0)>} : tensor<?x?xf32>, vector<4x8xf32>
      %7 = vector.create_mask %4 : vector<8xi1>
      %8 = vector.transfer_read %extracted_slice_1[%c0], %0, %7 {in_bounds = [true, true], permutation_map = affine_map<(d0) -> (0, d0)>} : tensor<?xf32>, vector<4x8xf32>
      %9 = vector.create_mask %3, %4 : vector<4x8xi1>
      %10 = arith.addf %6, %8 : vector<4x8xf32>
      %11 = vector.transfer_write %10, %extracted_slice_2[%c0, %c0], %9 {in_bounds = [true, true]} : vector<4x8xf32>, tensor<?x?xf32>
      %inserted_slice = tensor.insert_slice %11 into %arg6[%arg3, %arg5] [%3, %4] [1, 1] : tensor<?x?xf32> into tensor<?x?xf32>
      scf.yield %inserted_slice : tensor<?x?xf32>
    }
    scf.yield %2 : tensor<?x?xf32>
  }
  return %1 : tensor<?x?xf32>
}
// WRONG wrong: create_mask %3, %4 => create_mask %c1, %4

// -----
// CASE slices-into-transfers
func.func @src(%arg0: tensor<?x?x?xf32>, %arg1: tensor<?x?xf32>, %arg2: index, %arg3: index, %arg4: index) -> tensor<?x?xf32> {
  %cst = arith.constant 7.000000e+00 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %extracted_slice = tensor.extract_slice %arg0[%arg2, 2, %arg3] [6, 1, 9] [1, 1, 1] : tensor<?x?x?xf32> to tensor<6x9xf32>
  %0 = vector.transfer_read %extracted_slice[%c1, %arg4], %cst {in_bounds = [true, true], permutation_map = affine_map<(d0, d1) -> (d1, d0)>} : tensor<6x9xf32>, vector<4x3xf32>
  %1 = tensor.empty() : tensor<4x3xf32>
  %2 = vector.transfer_write %0, %1[%c0, %c0] {in_bounds = [true, true]} : vector<4x3xf32>, tensor<4x3xf32>
  %inserted_slice = tensor.insert_slice %2 into %arg1[%arg3, %arg2] [4, 3] [1, 1] : tensor<4x3xf32> into tensor<?x?xf32>
  return %inserted_slice : tensor<?x?xf32>
}
func.func @tgt(%arg0: tensor<?x?x?xf32>, %arg1: tensor<?x?xf32>, %arg2: index, %arg3: index, %arg4: index) -> tensor<?x?xf32> {
  %c2 = arith.constant 2 : index
  %cst = arith.constant 7.000000e+00 : f32
  %0 = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%arg2]
  %1 = affine.apply affine_map<()[s0, s1] -> (s0 + s1)>()[%arg3, %arg4]
  %2 = vector.transfer_read %arg0[%0, %c2, %1], %cst {in_bounds = [true, true], permutation_map = affine_map<(d0, d1, d2) -> (d2, d0)>} : tensor<?x?x?xf32>, vector<4x3xf32>
  %3 = vector.transfer_write %2, %arg1[%arg3, %arg2] {in_bounds = [true, true]} : vector<4x3xf32>, tensor<?x?xf32>
  return %3 : tensor<?x?xf32>
}
// WRONG wrong: (d2, d0) => (d0, d2)
