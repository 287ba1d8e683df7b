// CASE two values that start and go on alike are one
func.func @src(%a: tensor<?xf32>, %n: index, %x: f32, %y: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> f32 {
    %e = tensor.extract %a[%i] : tensor<?xf32>
    %p = arith.mulf %s, %e : f32
    %t = arith.subf %p, %s : f32
    scf.yield %t : f32
  }
  return %r : f32
}
func.func @tgt(%a: tensor<?xf32>, %n: index, %x: f32, %y: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x, %u = %x) -> (f32, f32) {
    %e = tensor.extract %a[%i] : tensor<?xf32>
    %p = arith.mulf %s, %e : f32
    %t = arith.subf %p, %u : f32
    scf.yield %t, %t : f32, f32
  }
  return %r#0 : f32
}
// WRONG another start: %u = %x => %u = %y
// WRONG another step: yield %t, %t => yield %t, %p

// -----
// CASE the last iteration of a loop gives facts about values
func.func @src(%a: tensor<?xi32>, %n: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %runs = arith.cmpi sgt, %n, %c0 : index
  cf.assert %runs, "it runs"
  %size = tensor.dim %a, %c0 : tensor<?xi32>
  %spare = arith.cmpi sgt, %size, %n : index
  cf.assert %spare, "one element is spare"
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%q = %x, %d = %x) -> (i32, i32) {
    %t = arith.divui %x, %d : i32
    %e = tensor.extract %a[%i] : tensor<?xi32>
    scf.yield %t, %e : i32, i32
  }
  return %r#0 : i32
}
func.func @tgt(%a: tensor<?xi32>, %n: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = affine.apply affine_map<()[n] -> (n - 1)>()[%n]
  %d = scf.for %i = %c0 to %last step %c1 iter_args(%s = %x) -> i32 {
    %e = tensor.extract %a[%i] : tensor<?xi32>
    scf.yield %e : i32
  }
  %t = arith.divui %x, %d : i32
  %e = tensor.extract %a[%last] : tensor<?xi32>
  %unused = arith.addi %x, %e : i32
  return %t : i32
}
// WRONG one further: arith.addi => arith.divui

// -----
// CASE what else a loop carries has no say in an obligation
func.func @src(%a: memref<?xi32>, %b: memref<?xi32>, %n: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%dead = %x, %s = %x) -> (i32, i32) {
    %e = memref.load %a[%i] : memref<?xi32>
    %q = arith.divui %e, %s : i32
    memref.store %q, %b[%i] : memref<?xi32>
    %t = arith.xori %s, %e : i32
    scf.yield %q, %t : i32, i32
  }
  return %r#1 : i32
}
func.func @tgt(%a: memref<?xi32>, %b: memref<?xi32>, %n: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> i32 {
    %e = memref.load %a[%i] : memref<?xi32>
    %q = arith.divui %e, %s : i32
    memref.store %q, %b[%i] : memref<?xi32>
    %t = arith.xori %s, %e : i32
    %unused = arith.addi %e, %t : i32
    scf.yield %t : i32
  }
  return %r : i32
}
// WRONG the next value divides: arith.addi => arith.divui
