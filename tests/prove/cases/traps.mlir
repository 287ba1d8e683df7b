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

// -----
// CASE an unsigned quotient stays huge in memory
func.func @src(%a: tensor<?xf32>, %d: index, %b: memref<2xindex>, %j: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %q = arith.divsi %d, %c2 : index
  memref.store %q, %b[%j] : memref<2xindex>
  %l = memref.load %b[%c0] : memref<2xindex>
  memref.store %c0, %b[%j] : memref<2xindex>
  %p = arith.addi %l, %c5 : index
  %r = tensor.extract %a[%p] : tensor<?xf32>
  return %r : f32
}
func.func @tgt(%a: tensor<?xf32>, %d: index, %b: memref<2xindex>, %j: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %q = arith.divsi %d, %c2 : index
  memref.store %q, %b[%j] : memref<2xindex>
  %l = memref.load %b[%c0] : memref<2xindex>
  memref.store %c0, %b[%j] : memref<2xindex>
  %p = arith.addi %l, %c5 : index
  %r = tensor.extract %a[%p] : tensor<?xf32>
  return %r : f32
}
// WRONG unsigned: divsi => divui

// -----
// CASE an unsigned quotient stays huge through a cast
func.func @src(%a: tensor<?xf32>, %d: i64) -> f32 {
  %c5 = arith.constant 5 : index
  %k = arith.constant 2 : i64
  %h = arith.divsi %d, %k : i64
  %q = arith.index_cast %h : i64 to index
  %p = arith.addi %q, %c5 : index
  %r = tensor.extract %a[%p] : tensor<?xf32>
  return %r : f32
}
func.func @tgt(%a: tensor<?xf32>, %d: i64) -> f32 {
  %c5 = arith.constant 5 : index
  %k = arith.constant 2 : i64
  %h = arith.divsi %d, %k : i64
  %q = arith.index_cast %h : i64 to index
  %p = arith.addi %q, %c5 : index
  %r = tensor.extract %a[%p] : tensor<?xf32>
  return %r : f32
}
// WRONG unsigned: divsi => divui

// -----
// CASE a sentinel is not an offset
func.func @src(%a: tensor<?xf32>, %d: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %k = arith.constant 0 : index
  %neg = arith.cmpi slt, %d, %c0 : index
  %q = arith.select %neg, %k, %d : index
  %p = arith.addi %q, %c5 : index
  %r = tensor.extract %a[%p] : tensor<?xf32>
  return %r : f32
}
func.func @tgt(%a: tensor<?xf32>, %d: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %k = arith.constant 0 : index
  %neg = arith.cmpi slt, %d, %c0 : index
  %q = arith.select %neg, %k, %d : index
  %p = arith.addi %q, %c5 : index
  %r = tensor.extract %a[%p] : tensor<?xf32>
  return %r : f32
}
// WRONG the least index: %k = arith.constant 0 => %k = arith.constant -9223372036854775808

// -----
// CASE a sentinel is not a size
func.func @src(%a: tensor<?xf32>, %d: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %k = arith.constant 0 : index
  %neg = arith.cmpi slt, %d, %c0 : index
  %q = arith.select %neg, %k, %d : index
  %r = tensor.extract_slice %a[0] [%q] [1] : tensor<?xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}
func.func @tgt(%a: tensor<?xf32>, %d: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %k = arith.constant 0 : index
  %neg = arith.cmpi slt, %d, %c0 : index
  %q = arith.select %neg, %k, %d : index
  %r = tensor.extract_slice %a[0] [%q] [1] : tensor<?xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}
// WRONG the least index: %k = arith.constant 0 => %k = arith.constant -9223372036854775808
