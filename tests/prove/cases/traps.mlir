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
// CASE a widened tensor holds wide values
func.func @src(%a: tensor<4xi8>, %x: i32, %i: index, %j: index) -> i32 {
  %w = arith.extsi %a : tensor<4xi8> to tensor<4xi32>
  %t = tensor.insert %x into %w[%i] : tensor<4xi32>
  %r = tensor.extract %t[%j] : tensor<4xi32>
  return %r : i32
}
func.func @tgt(%a: tensor<4xi8>, %x: i32, %i: index, %j: index) -> i32 {
  %w = arith.extsi %a : tensor<4xi8> to tensor<4xi32>
  %t = tensor.insert %x into %w[%i] : tensor<4xi32>
  %e = tensor.extract %t[%j] : tensor<4xi32>
  %k = arith.constant 2147483647 : i32
  %r = arith.minsi %e, %k : i32
  return %r : i32
}
// WRONG clamped to a byte: 2147483647 => 127

// -----
// CASE a quotient by zero is not zero
func.func @src(%a: tensor<?xf32>, %n: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %d = tensor.dim %a, %c0 : tensor<?xf32>
  %none = arith.cmpi eq, %d, %c0 : index
  %q = scf.if %none -> index {
    scf.yield %c0 : index
  } else {
    %q = affine.apply affine_map<()[n, d] -> (n floordiv d)>()[%n, %d]
    scf.yield %q : index
  }
  %count = affine.apply affine_map<()[q] -> (q + 1)>()[%q]
  %r = scf.for %i = %c0 to %count step %c1 iter_args(%s = %x) -> f32 {
    %t = arith.addf %s, %x : f32
    scf.yield %t : f32
  }
  return %r : f32
}
func.func @tgt(%a: tensor<?xf32>, %n: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %d = tensor.dim %a, %c0 : tensor<?xf32>
  %none = arith.cmpi eq, %d, %c0 : index
  %q = scf.if %none -> index {
    scf.yield %c0 : index
  } else {
    %q = affine.apply affine_map<()[n, d] -> (n floordiv d)>()[%n, %d]
    scf.yield %q : index
  }
  %count = affine.apply affine_map<()[q] -> (q + 1)>()[%q]
  %r = scf.for %i = %c0 to %count step %c1 iter_args(%s = %x) -> f32 {
    %ok = arith.cmpi sge, %d, %c0 : index
    cf.assert %ok, "empty"
    %t = arith.addf %s, %x : f32
    scf.yield %t : f32
  }
  return %r : f32
}
// WRONG asserted in the loop: cmpi sge => cmpi sgt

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
// CASE a constant table read out of bounds
func.func @src(%c: i1) -> i32 {
  %t = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %k = arith.constant 1 : index
  %r = tensor.extract %t[%k] : tensor<3xi32>
  return %r : i32
}
func.func @tgt(%c: i1) -> i32 {
  %t = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %k = arith.constant 1 : index
  %r = tensor.extract %t[%k] : tensor<3xi32>
  return %r : i32
}
// WRONG past the end: constant 1 => constant 7
// WRONG before the start: constant 1 => constant -2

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
// CASE a negative index is huge once read as unsigned
func.func @src(%a: tensor<?xf32>, %d: index) -> f32 {
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %q = arith.divsi %d, %c2 : index
  %p = arith.addi %q, %c5 : index
  %r = tensor.extract %a[%p] : tensor<?xf32>
  return %r : f32
}
func.func @tgt(%a: tensor<?xf32>, %d: index) -> f32 {
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %q = arith.divsi %d, %c2 : index
  %p = arith.addi %q, %c5 : index
  %r = tensor.extract %a[%p] : tensor<?xf32>
  return %r : f32
}
// WRONG divided: divsi => divui
// WRONG shifted: divsi %d, %c2 => shrui %d, %c2

// -----
// CASE rounding that is allowed refutes nothing once it is an integer
// REASSOCIATE
func.func @src(%a: tensor<101xbf16>, %x: bf16) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c101 = arith.constant 101 : index
  %r = scf.for %i = %c0 to %c101 step %c1 iter_args(%s = %x) -> bf16 {
    %j = affine.apply affine_map<()[i] -> (i)>()[%i]
    %e = tensor.extract %a[%j] : tensor<101xbf16>
    %t = arith.addf %s, %e : bf16
    scf.yield %t : bf16
  }
  %q = arith.fptosi %r : bf16 to i32
  return %q : i32
}
func.func @tgt(%a: tensor<101xbf16>, %x: bf16) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c101 = arith.constant 101 : index
  %r = scf.for %i = %c0 to %c101 step %c1 iter_args(%s = %x) -> bf16 {
    %j = affine.apply affine_map<()[i] -> ((i * 37) mod 101)>()[%i]
    %e = tensor.extract %a[%j] : tensor<101xbf16>
    %t = arith.addf %s, %e : bf16
    scf.yield %t : bf16
  }
  %q = arith.fptosi %r : bf16 to i32
  return %q : i32
}

// -----
// CASE a sign that nsz leaves open refutes nothing
// OPEN: the prover does not move a negation under nsz
func.func @src(%x: f32, %y: f32) -> f32 {
  %a = arith.subf %x, %y fastmath<nsz> : f32
  %b = arith.negf %a fastmath<nsz> : f32
  %k = arith.constant 1.0 : f32
  %r = math.copysign %k, %b : f32
  return %r : f32
}
func.func @tgt(%x: f32, %y: f32) -> f32 {
  %b = arith.subf %y, %x : f32
  %k = arith.constant 1.0 : f32
  %r = math.copysign %k, %b : f32
  return %r : f32
}

// -----
// CASE the least finite float is not neutral for NaN
func.func @src(%a: tensor<?xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1000 = arith.constant 1000 : index
  %k = arith.constant -3.40282347E+38 : f32
  %nan = arith.constant 0x7FC00000 : f32
  %r = scf.for %i = %c0 to %c1000 step %c1 iter_args(%s = %x) -> f32 {
    %e = tensor.extract %a[%i] : tensor<?xf32>
    %t = arith.maxnumf %s, %e fastmath<ninf> : f32
    scf.yield %t : f32
  }
  return %r : f32
}
func.func @tgt(%a: tensor<?xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1000 = arith.constant 1000 : index
  %k = arith.constant -3.40282347E+38 : f32
  %nan = arith.constant 0x7FC00000 : f32
  %r = scf.for %i = %c0 to %c1000 step %c1 iter_args(%s = %nan) -> f32 {
    %e = tensor.extract %a[%i] : tensor<?xf32>
    %t = arith.maxnumf %s, %e : f32
    scf.yield %t : f32
  }
  %w = arith.maxnumf %r, %x : f32
  return %w : f32
}
// WRONG it is taken to be: = %nan) => = %k) && %s, %e => %s, %e fastmath<ninf> && %r, %x => %r, %x fastmath<ninf>
// OPEN it is taken to be: the search does not try an input of nothing but NaNs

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
