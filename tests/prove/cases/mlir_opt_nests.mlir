// CASE memref-matvec-tiled-to-loops
func.func @src(%arg0: memref<?x?xf32>, %arg1: memref<?xf32>, %arg2: memref<?xf32>) {
  linalg.matvec ins(%arg0, %arg1 : memref<?x?xf32>, memref<?xf32>) outs(%arg2 : memref<?xf32>)
  return
}
func.func @tgt(%arg0: memref<?x?xf32>, %arg1: memref<?xf32>, %arg2: memref<?xf32>) {
  %c5 = arith.constant 5 : index
  %c3 = arith.constant 3 : index
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %dim = memref.dim %arg0, %c0 : memref<?x?xf32>
  %dim_0 = memref.dim %arg0, %c1 : memref<?x?xf32>
  scf.for %arg3 = %c0 to %dim step %c3 {
    scf.for %arg4 = %c0 to %dim_0 step %c5 {
      %0 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 3)>(%arg3)[%dim]
      %1 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 5)>(%arg4)[%dim_0]
      scf.for %arg5 = %c0 to %0 step %c1 {
        scf.for %arg6 = %c0 to %1 step %c1 {
          %2 = affine.apply affine_map<()[s0, s1] -> (s0 + s1)>()[%arg3, %arg5]
          %3 = affine.apply affine_map<()[s0, s1] -> (s0 + s1)>()[%arg4, %arg6]
          %4 = memref.load %arg0[%2, %3] : memref<?x?xf32>
          %5 = affine.apply affine_map<()[s0, s1] -> (s0 + s1)>()[%arg4, %arg6]
          %6 = memref.load %arg1[%5] : memref<?xf32>
          %7 = affine.apply affine_map<()[s0, s1] -> (s0 + s1)>()[%arg3, %arg5]
          %8 = memref.load %arg2[%7] : memref<?xf32>
          %9 = arith.mulf %4, %6 : f32
          %10 = arith.addf %8, %9 : f32
          %11 = affine.apply affine_map<()[s0, s1] -> (s0 + s1)>()[%arg3, %arg5]
          memref.store %10, %arg2[%11] : memref<?xf32>
        }
      }
    }
  }
  return
}
// WRONG wrong: %dim_0 step %c5 => %dim_0 step %c3

// -----
// CASE affine-triangle-tiled
func.func @src(%arg0: memref<?x?xf32>, %arg1: memref<?x?xf32>, %arg2: index) {
  affine.for %arg3 = 0 to %arg2 {
    affine.for %arg4 = 0 to %arg2 {
      affine.if affine_set<(d0, d1) : (d0 - d1 - 1 >= 0)>(%arg3, %arg4) {
        %0 = affine.load %arg0[%arg4, %arg3] : memref<?x?xf32>
        %1 = affine.load %arg1[%arg3, %arg4] : memref<?x?xf32>
        %2 = arith.subf %1, %0 : f32
        affine.store %2, %arg1[%arg3, %arg4] : memref<?x?xf32>
      }
    }
  }
  return
}
func.func @tgt(%arg0: memref<?x?xf32>, %arg1: memref<?x?xf32>, %arg2: index) {
  affine.for %arg3 = 0 to %arg2 step 5 {
    affine.for %arg4 = 0 to %arg2 step 5 {
      affine.for %arg5 = affine_map<(d0) -> (d0)>(%arg3) to min affine_map<(d0)[s0] -> (d0 + 5, s0)>(%arg3)[%arg2] {
        affine.for %arg6 = affine_map<(d0) -> (d0)>(%arg4) to min affine_map<(d0)[s0] -> (d0 + 5, s0)>(%arg4)[%arg2] {
          affine.if affine_set<(d0, d1) : (d0 - d1 - 1 >= 0)>(%arg5, %arg6) {
            %0 = affine.load %arg0[%arg6, %arg5] : memref<?x?xf32>
            %1 = affine.load %arg1[%arg5, %arg6] : memref<?x?xf32>
            %2 = arith.subf %1, %0 : f32
            affine.store %2, %arg1[%arg5, %arg6] : memref<?x?xf32>
          }
        }
      }
    }
  }
  return
}
// WRONG rarely wrong: (d0 - d1 - 1 >= 0) => (d0 - d1 - 1 >= 0, d1 - d0 + 700 >= 0)

// -----
// CASE affine-fused-temporary
func.func @src(%arg0: memref<3000xf32>, %arg1: memref<3000xf32>) {
  %alloc = memref.alloc() : memref<3000xf32>
  affine.for %arg2 = 0 to 3000 {
    %0 = affine.load %arg0[-%arg2 + 2999] : memref<3000xf32>
    %1 = arith.mulf %0, %0 : f32
    affine.store %1, %alloc[%arg2] : memref<3000xf32>
  }
  affine.for %arg2 = 0 to 2999 {
    %0 = affine.load %alloc[%arg2] : memref<3000xf32>
    %1 = affine.load %alloc[%arg2 + 1] : memref<3000xf32>
    %2 = arith.subf %1, %0 : f32
    affine.store %2, %arg1[%arg2] : memref<3000xf32>
  }
  return
}
func.func @tgt(%arg0: memref<3000xf32>, %arg1: memref<3000xf32>) {
  %alloc = memref.alloc() : memref<2xf32>
  affine.for %arg2 = 0 to 2999 {
    affine.for %arg3 = affine_map<(d0) -> (d0)>(%arg2) to affine_map<(d0) -> (d0 + 2)>(%arg2) {
      %4 = affine.load %arg0[-%arg3 + 2999] : memref<3000xf32>
      %5 = arith.mulf %4, %4 : f32
      affine.store %5, %alloc[-%arg2 + %arg3] : memref<2xf32>
    }
    %0 = affine.load %alloc[0] : memref<2xf32>
    %1 = affine.apply affine_map<(d0) -> (d0 + 1)>(%arg2)
    %2 = affine.load %alloc[1] : memref<2xf32>
    %3 = arith.subf %2, %0 : f32
    affine.store %3, %arg1[%arg2] : memref<3000xf32>
  }
  return
}
// WRONG wrong: %arg0[-%arg3 + 2999] => %arg0[-(%arg3 mod 2999) + 2999]

// -----
// CASE scan-unrolled
func.func @src(%arg0: memref<?xf32>, %arg1: index) {
  %c2 = arith.constant 2 : index
  %0 = arith.cmpi sge, %arg1, %c2 : index
  cf.assert %0, "too short"
  affine.for %arg2 = 2 to %arg1 {
    %1 = affine.load %arg0[%arg2 - 2] : memref<?xf32>
    %2 = affine.load %arg0[%arg2] : memref<?xf32>
    %3 = arith.addf %1, %2 : f32
    affine.store %3, %arg0[%arg2] : memref<?xf32>
  }
  return
}
func.func @tgt(%arg0: memref<?xf32>, %arg1: index) {
  %c2 = arith.constant 2 : index
  %0 = arith.cmpi sge, %arg1, %c2 : index
  cf.assert %0, "too short"
  affine.for %arg2 = 2 to affine_map<()[s0] -> (((s0 - 2) floordiv 3) * 3 + 2)>()[%arg1] step 3 {
    %1 = affine.load %arg0[%arg2 - 2] : memref<?xf32>
    %2 = affine.load %arg0[%arg2] : memref<?xf32>
    %3 = arith.addf %1, %2 : f32
    affine.store %3, %arg0[%arg2] : memref<?xf32>
    %4 = affine.apply affine_map<(d0) -> (d0 + 1)>(%arg2)
    %5 = affine.load %arg0[%4 - 2] : memref<?xf32>
    %6 = affine.load %arg0[%4] : memref<?xf32>
    %7 = arith.addf %5, %6 : f32
    affine.store %7, %arg0[%4] : memref<?xf32>
    %8 = affine.apply affine_map<(d0) -> (d0 + 2)>(%arg2)
    %9 = affine.load %arg0[%8 - 2] : memref<?xf32>
    %10 = affine.load %arg0[%8] : memref<?xf32>
    %11 = arith.addf %9, %10 : f32
    affine.store %11, %arg0[%8] : memref<?xf32>
  }
  affine.for %arg2 = affine_map<()[s0] -> (((s0 - 2) floordiv 3) * 3 + 2)>()[%arg1] to %arg1 {
    %1 = affine.load %arg0[%arg2 - 2] : memref<?xf32>
    %2 = affine.load %arg0[%arg2] : memref<?xf32>
    %3 = arith.addf %1, %2 : f32
    affine.store %3, %arg0[%arg2] : memref<?xf32>
  }
  return
}
// WRONG wrong: %arg0[%8 - 2] => %arg0[%8 - 1]

// -----
// CASE seidel-tiled
func.func @src(%arg0: memref<?x?xf32>, %arg1: index, %arg2: index) {
  affine.for %arg3 = 1 to %arg1 {
    affine.for %arg4 = 1 to %arg2 {
      %0 = affine.load %arg0[%arg3 - 1, %arg4] : memref<?x?xf32>
      %1 = affine.load %arg0[%arg3, %arg4 - 1] : memref<?x?xf32>
      %2 = affine.load %arg0[%arg3 - 1, %arg4 - 1] : memref<?x?xf32>
      %3 = arith.addf %0, %1 : f32
      %4 = arith.subf %3, %2 : f32
      affine.store %4, %arg0[%arg3, %arg4] : memref<?x?xf32>
    }
  }
  return
}
func.func @tgt(%arg0: memref<?x?xf32>, %arg1: index, %arg2: index) {
  affine.for %arg3 = 1 to %arg1 step 6 {
    affine.for %arg4 = 1 to %arg2 step 6 {
      affine.for %arg5 = affine_map<(d0) -> (d0)>(%arg3) to min affine_map<(d0)[s0] -> (d0 + 6, s0)>(%arg3)[%arg1] {
        affine.for %arg6 = affine_map<(d0) -> (d0)>(%arg4) to min affine_map<(d0)[s0] -> (d0 + 6, s0)>(%arg4)[%arg2] {
          %0 = affine.load %arg0[%arg5 - 1, %arg6] : memref<?x?xf32>
          %1 = affine.load %arg0[%arg5, %arg6 - 1] : memref<?x?xf32>
          %2 = affine.load %arg0[%arg5 - 1, %arg6 - 1] : memref<?x?xf32>
          %3 = arith.addf %0, %1 : f32
          %4 = arith.subf %3, %2 : f32
          affine.store %4, %arg0[%arg5, %arg6] : memref<?x?xf32>
        }
      }
    }
  }
  return
}
// WRONG rarely wrong: (d0 + 6, s0)>(%arg4) => (d0 + 6, s0, 900)>(%arg4)

// -----
// CASE column-scan-parallelized
func.func @src(%arg0: memref<?x?xf32>, %arg1: index, %arg2: index) {
  affine.for %arg3 = 0 to %arg2 {
    affine.for %arg4 = 1 to %arg1 {
      %0 = affine.load %arg0[%arg4 - 1, %arg3] : memref<?x?xf32>
      %1 = affine.load %arg0[%arg4, %arg3] : memref<?x?xf32>
      %2 = arith.mulf %0, %1 : f32
      affine.store %2, %arg0[%arg4, %arg3] : memref<?x?xf32>
    }
  }
  return
}
func.func @tgt(%arg0: memref<?x?xf32>, %arg1: index, %arg2: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%arg3) = (%c0) to (%arg2) step (%c1) {
    %c1_0 = arith.constant 1 : index
    %c1_1 = arith.constant 1 : index
    scf.for %arg4 = %c1_0 to %arg1 step %c1_1 {
      %c-1 = arith.constant -1 : index
      %0 = arith.addi %arg4, %c-1 : index
      %1 = memref.load %arg0[%0, %arg3] : memref<?x?xf32>
      %2 = memref.load %arg0[%arg4, %arg3] : memref<?x?xf32>
      %3 = arith.mulf %1, %2 : f32
      memref.store %3, %arg0[%arg4, %arg3] : memref<?x?xf32>
    }
    scf.reduce 
  }
  return
}
// WRONG wrong: %arg4 = %c1_0 to %arg1 => %arg4 = %c1_0 to %arg2

// -----
// CASE parallel-loop-tiled
func.func @src(%arg0: memref<?x?xf32>, %arg1: memref<?x?xf32>, %arg2: index, %arg3: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%arg4, %arg5) = (%c1, %c0) to (%arg2, %arg3) step (%c2, %c1) {
    %0 = memref.load %arg0[%arg5, %arg4] : memref<?x?xf32>
    memref.store %0, %arg1[%arg4, %arg5] : memref<?x?xf32>
    scf.reduce 
  }
  return
}
func.func @tgt(%arg0: memref<?x?xf32>, %arg1: memref<?x?xf32>, %arg2: index, %arg3: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c0_0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %0 = arith.muli %c2, %c3 : index
  %1 = arith.muli %c1, %c4 : index
  scf.parallel (%arg4, %arg5) = (%c1, %c0) to (%arg2, %arg3) step (%0, %1) {
    %2 = affine.min affine_map<(d0, d1, d2) -> (d0, d1 - d2)>(%0, %arg2, %arg4)
    %3 = affine.min affine_map<(d0, d1, d2) -> (d0, d1 - d2)>(%1, %arg3, %arg5)
    scf.parallel (%arg6, %arg7) = (%c0_0, %c0_0) to (%2, %3) step (%c2, %c1) {
      %4 = arith.addi %arg6, %arg4 : index
      %5 = arith.addi %arg7, %arg5 : index
      %6 = memref.load %arg0[%5, %4] : memref<?x?xf32>
      memref.store %6, %arg1[%4, %5] : memref<?x?xf32>
      scf.reduce 
    }
    scf.reduce 
  }
  return
}
// WRONG wrong: step (%c2, %c1) => step (%c1, %c1)
