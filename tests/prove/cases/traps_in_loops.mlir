// CASE a narrow counter leaves a wide start as it is when the loop does not run
func.func @src(%n: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> i32 {
    %t = arith.trunci %s : i32 to i8
    %u = arith.addi %t, %one : i8
    %v = arith.extsi %u : i8 to i32
    scf.yield %v : i32
  }
  return %r : i32
}
func.func @tgt(%n: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  %low = arith.trunci %x : i32 to i8
  %y = arith.extsi %low : i8 to i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> i32 {
    %t = arith.trunci %s : i32 to i8
    %u = arith.addi %t, %one : i8
    %v = arith.extsi %u : i8 to i32
    scf.yield %v : i32
  }
  return %r : i32
}
// WRONG always narrowed: (%s = %x) => (%s = %y)

// -----
// CASE a narrow counter in memory does too
func.func @src(%n: index, %a: memref<2xi32>) {
  %one = arith.constant 1 : i8
  affine.for %i = 0 to %n {
    %s = affine.load %a[0] : memref<2xi32>
    %t = arith.trunci %s : i32 to i8
    %u = arith.addi %t, %one : i8
    %v = arith.extsi %u : i8 to i32
    affine.store %v, %a[0] : memref<2xi32>
  }
  return
}
func.func @tgt(%n: index, %a: memref<2xi32>) {
  %one = arith.constant 1 : i8
  %x = affine.load %a[0] : memref<2xi32>
  %low = arith.trunci %x : i32 to i8
  %y = arith.extsi %low : i8 to i32
  affine.store %x, %a[0] : memref<2xi32>
  affine.for %i = 0 to %n {
    %s = affine.load %a[0] : memref<2xi32>
    %t = arith.trunci %s : i32 to i8
    %u = arith.addi %t, %one : i8
    %v = arith.extsi %u : i8 to i32
    affine.store %v, %a[0] : memref<2xi32>
  }
  return
}
// WRONG always narrowed: store %x => store %y

// -----
// CASE a stride that is the size of a growing tensor is not constant
func.func @src(%a: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %r:2 = affine.for %i = 0 to 2 iter_args(%s = %c0, %t = %a) -> (index, tensor<?xf32>) {
    %n = tensor.dim %t, %c0 : tensor<?xf32>
    %u = arith.addi %s, %n : index
    %v = tensor.concat dim(0) %t, %a : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    affine.yield %u, %v : index, tensor<?xf32>
  }
  return %r#0 : index
}
func.func @tgt(%a: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %k = arith.constant 3 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %r = arith.muli %n, %k : index
  return %r : index
}
// WRONG first size throughout: constant 3 => constant 2

// -----
// CASE a stride is poison if what cancels in it becomes poison
func.func @src(%x: i32) -> i32 {
  %r = arith.constant 3 : i32
  return %r : i32
}
func.func @tgt(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r:2 = affine.for %i = 0 to 3 iter_args(%s = %zero, %p = %x) -> (i32, i32) {
    %none = arith.subi %p, %p : i32
    %t = arith.addi %s, %one : i32
    %u = arith.addi %t, %none : i32
    %q = arith.muli %p, %p : i32
    affine.yield %u, %q : i32, i32
  }
  return %r#0 : i32
}
// WRONG overflow: muli %p, %p => muli %p, %p overflow<nsw>

// -----
// CASE a tensor that is not chosen is still computed
func.func @src(%a: tensor<?xf32>, %n: index, %c: i1, %x: f32) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%t = %a) -> tensor<?xf32> {
    %h = affine.apply affine_map<(i) -> (i floordiv 2)>(%i)
    %g = affine.apply affine_map<(i) -> (i floordiv 3)>(%i)
    %u = tensor.insert %x into %t[%h] : tensor<?xf32>
    %v = tensor.insert %x into %u[%c0] : tensor<?xf32>
    %w = arith.select %c, %v, %t : tensor<?xf32>
    %e = tensor.extract %v[%g] : tensor<?xf32>
    %f = arith.negf %e : f32
    %z = tensor.insert %f into %w[%i] : tensor<?xf32>
    scf.yield %z : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}
func.func @tgt(%a: tensor<?xf32>, %n: index, %c: i1, %x: f32) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%t = %a) -> tensor<?xf32> {
    %h = affine.apply affine_map<(i) -> (i floordiv 2)>(%i)
    %g = affine.apply affine_map<(i) -> (i floordiv 3)>(%i)
    %u = tensor.insert %x into %t[%h] : tensor<?xf32>
    %v = tensor.insert %x into %u[%c0] : tensor<?xf32>
    %w = arith.select %c, %v, %t : tensor<?xf32>
    %e = tensor.extract %v[%g] : tensor<?xf32>
    %f = arith.negf %e : f32
    %z = tensor.insert %f into %w[%i] : tensor<?xf32>
    scf.yield %z : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}
// WRONG reads the chosen one: extract %v => extract %w

// -----
// CASE equal recurrences are equal only at equal places
func.func @src(%a: tensor<?xf32>, %n: index, %k: index) -> tensor<2xf32> {
  %r = affine.for %i = 1 to %n iter_args(%t = %a) -> tensor<?xf32> {
    %h = affine.apply affine_map<(i) -> (i - 1)>(%i)
    %e = tensor.extract %t[%h] : tensor<?xf32>
    %f = arith.negf %e : f32
    %u = tensor.insert %f into %t[%i] : tensor<?xf32>
    affine.yield %u : tensor<?xf32>
  }
  %s = tensor.extract_slice %r[%k] [2] [1] : tensor<?xf32> to tensor<2xf32>
  return %s : tensor<2xf32>
}
func.func @tgt(%a: tensor<?xf32>, %n: index, %k: index) -> tensor<2xf32> {
  %r = affine.for %i = 1 to %n iter_args(%t = %a) -> tensor<?xf32> {
    %h = affine.apply affine_map<(i) -> (i - 1)>(%i)
    %e = tensor.extract %t[%h] : tensor<?xf32>
    %f = arith.negf %e : f32
    %u = tensor.insert %f into %t[%i] : tensor<?xf32>
    affine.yield %u : tensor<?xf32>
  }
  %at = affine.max affine_map<()[k] -> (k, 0)>()[%k]
  %s = tensor.extract_slice %r[%at] [2] [1] : tensor<?xf32> to tensor<2xf32>
  return %s : tensor<2xf32>
}
// WRONG from the start: affine.max => affine.min

// -----
// CASE a premise from a very long loop holds only in that loop
func.func @src(%n: index, %k: index) -> index {
  %c0 = arith.constant 0 : index
  %c = arith.cmpi sgt, %k, %c0 : index
  scf.if %c {
    affine.for %i = 0 to 35184372088832 {
      %h = affine.apply affine_map<(i) -> (i + i floordiv 2)>(%i)
      %ok = arith.cmpi slt, %h, %n : index
      cf.assert %ok, "too few"
    }
  }
  return %k : index
}
func.func @tgt(%n: index, %k: index) -> index {
  %c0 = arith.constant 0 : index
  %r = arith.minsi %k, %k : index
  return %r : index
}
// WRONG never positive: %k, %k => %k, %c0
// OPEN never positive: BEFORE is too long to run

// -----
// CASE an index that an inner loop carries is not fixed
func.func @src(%a: memref<256xi8>, %n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i8
  %last = affine.max affine_map<()[m] -> (m, 2)>()[%m]
  scf.for %i = %c0 to %n step %c1 {
    %r = scf.for %j = %c0 to %last step %c1 iter_args(%p = %zero) -> i8 {
      %at = arith.index_castui %p : i8 to index
      %q = memref.load %a[%at] : memref<256xi8>
      scf.yield %q : i8
    }
    memref.store %r, %a[%c1] : memref<256xi8>
  }
  return
}
func.func @tgt(%a: memref<256xi8>, %n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i8
  %last = affine.max affine_map<()[m] -> (2, m)>()[%m]
  scf.for %i = %c0 to %n step %c1 {
    %r = scf.for %j = %c0 to %last step %c1 iter_args(%p = %zero) -> i8 {
      %at = arith.index_castui %p : i8 to index
      %q = memref.load %a[%at] : memref<256xi8>
      scf.yield %q : i8
    }
    memref.store %r, %a[%c1] : memref<256xi8>
  }
  return
}
// WRONG more hops: (2, m) => (3, m)

// -----
// CASE a slice that a loop hands on is read
func.func @src(%a: tensor<2xf32>, %b: tensor<1xf32>, %c: i1) -> tensor<2xf32> {
  %r = scf.forall (%i) in (2) shared_outs(%o = %a) -> tensor<2xf32> {
    %j = affine.apply affine_map<(i) -> (1 - i)>(%i)
    %s = tensor.extract_slice %a[%j] [1] [1] : tensor<2xf32> to tensor<1xf32>
    %u = tensor.cast %s : tensor<1xf32> to tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %u into %o[%i] [1] [1] : tensor<1xf32> into tensor<2xf32>
    }
  }
  return %r : tensor<2xf32>
}
func.func @tgt(%a: tensor<2xf32>, %b: tensor<1xf32>, %c: i1) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.forall (%i) in (2) shared_outs(%o = %a) -> tensor<2xf32> {
    %j = affine.apply affine_map<(i) -> (1 - i)>(%i)
    %s = tensor.extract_slice %a[%j] [1] [1] : tensor<2xf32> to tensor<1xf32>
    %u = scf.for %k = %c0 to %c3 step %c1 iter_args(%t = %b) -> tensor<1xf32> {
      scf.yield %s : tensor<1xf32>
    }
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %u into %o[%i] [1] [1] : tensor<1xf32> into tensor<2xf32>
    }
  }
  return %r : tensor<2xf32>
}
// WRONG from the shared tensor: extract_slice %a => extract_slice %o

// -----
// CASE a slice that a loop swaps in is read
func.func @src(%a: tensor<2xf32>, %b: tensor<1xf32>, %c: i1) -> tensor<2xf32> {
  %r = scf.forall (%i) in (2) shared_outs(%o = %a) -> tensor<2xf32> {
    %j = affine.apply affine_map<(i) -> (1 - i)>(%i)
    %s = tensor.extract_slice %a[%j] [1] [1] : tensor<2xf32> to tensor<1xf32>
    %u = tensor.cast %s : tensor<1xf32> to tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %u into %o[%i] [1] [1] : tensor<1xf32> into tensor<2xf32>
    }
  }
  return %r : tensor<2xf32>
}
func.func @tgt(%a: tensor<2xf32>, %b: tensor<1xf32>, %c: i1) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.forall (%i) in (2) shared_outs(%o = %a) -> tensor<2xf32> {
    %j = affine.apply affine_map<(i) -> (1 - i)>(%i)
    %s = tensor.extract_slice %a[%j] [1] [1] : tensor<2xf32> to tensor<1xf32>
    %v:2 = scf.for %k = %c0 to %c3 step %c1 iter_args(%t = %b, %q = %s) -> (tensor<1xf32>, tensor<1xf32>) {
      scf.yield %q, %q : tensor<1xf32>, tensor<1xf32>
    }
    %u = tensor.cast %v#0 : tensor<1xf32> to tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %u into %o[%i] [1] [1] : tensor<1xf32> into tensor<2xf32>
    }
  }
  return %r : tensor<2xf32>
}
// WRONG from the shared tensor: extract_slice %a => extract_slice %o
