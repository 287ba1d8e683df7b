// CASE a low digit does not carry
func.func @src() -> tensor<9x3xindex> {
  %r = tensor.generate {
  ^bb0(%i: index, %j: index):
    %v = affine.apply affine_map<()[i, j] -> ((i * 3 + j) floordiv 6 + (i * 2 + j) floordiv 4)>()[%i, %j]
    tensor.yield %v : index
  } : tensor<9x3xindex>
  return %r : tensor<9x3xindex>
}
func.func @tgt() -> tensor<9x3xindex> {
  %r = tensor.generate {
  ^bb0(%i: index, %j: index):
    %v = affine.apply affine_map<()[i, j] -> (i floordiv 2 + (i * 2 + j) floordiv 4)>()[%i, %j]
    tensor.yield %v : index
  } : tensor<9x3xindex>
  return %r : tensor<9x3xindex>
}
// WRONG one that does: (i * 2 + j) floordiv 4 => i floordiv 2

// -----
// CASE quotients of quotients merge
func.func @src(%x: index, %a: index, %b: index) -> index {
  %r = affine.apply affine_map<()[x, a, b] -> ((x floordiv a + 1) floordiv b)>()[%x, %a, %b]
  return %r : index
}
func.func @tgt(%x: index, %a: index, %b: index) -> index {
  %r = affine.apply affine_map<()[x, a, b] -> ((x + a) floordiv (a * b))>()[%x, %a, %b]
  return %r : index
}
// WRONG the carry is lost: x + a => x + 1

// -----
// CASE a digit is at least 0 and below its base
func.func @src(%i: index, %j: index, %k: index, %l: index, %n: index) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %ok1 = arith.cmpi sge, %j, %c0 : index
  cf.assert %ok1, "out of range"
  %ok2 = arith.cmpi slt, %j, %n : index
  cf.assert %ok2, "out of range"
  %ok3 = arith.cmpi sge, %k, %c0 : index
  cf.assert %ok3, "out of range"
  %ok4 = arith.cmpi sle, %k, %n : index
  cf.assert %ok4, "out of range"
  %ok5 = arith.cmpi slt, %l, %n : index
  cf.assert %ok5, "out of range"
  %rj = affine.apply affine_map<()[i, j, n] -> ((i * n + j) floordiv n)>()[%i, %j, %n]
  %rk = affine.apply affine_map<()[i, k, n] -> ((i * n + k) floordiv n)>()[%i, %k, %n]
  %rl = affine.apply affine_map<()[i, l, n] -> ((i * n + l) floordiv n)>()[%i, %l, %n]
  return %rj, %rk, %rl : index, index, index
}
func.func @tgt(%i: index, %j: index, %k: index, %l: index, %n: index) -> (index, index, index) {
  %rk = affine.apply affine_map<()[i, k, n] -> ((i * n + k) floordiv n)>()[%i, %k, %n]
  %rl = affine.apply affine_map<()[i, l, n] -> ((i * n + l) floordiv n)>()[%i, %l, %n]
  return %i, %rk, %rl : index, index, index
}
// WRONG it may be the base: %i, %rk, %rl => %i, %i, %rl
// WRONG it may be negative: %i, %rk, %rl => %i, %rk, %i

// -----
// CASE a quotient is compared by multiplying out
func.func @src(%x: index, %d: index) -> i1 {
  %c2 = arith.constant 2 : index
  %q = affine.apply affine_map<()[x, d] -> (x floordiv d)>()[%x, %d]
  %r = arith.cmpi sle, %q, %c2 : index
  return %r : i1
}
func.func @tgt(%x: index, %d: index) -> i1 {
  %m = affine.apply affine_map<()[d] -> (d * 3)>()[%d]
  %r = arith.cmpi slt, %x, %m : index
  return %r : i1
}
// WRONG one multiple short: d * 3 => d * 2

// -----
// CASE a product keeps the order of its factors
func.func @src(%x: index, %y: index, %m: index, %k: index) -> (i1, i1) {
  %c0 = arith.constant 0 : index
  %ok1 = arith.cmpi sle, %x, %y : index
  cf.assert %ok1, "out of range"
  %ok2 = arith.cmpi sge, %m, %c0 : index
  cf.assert %ok2, "out of range"
  %xm = affine.apply affine_map<()[x, m] -> (x * m)>()[%x, %m]
  %xk = affine.apply affine_map<()[x, k] -> (x * k)>()[%x, %k]
  %ym = affine.apply affine_map<()[y, m] -> (y * m)>()[%y, %m]
  %yk = affine.apply affine_map<()[y, k] -> (y * k)>()[%y, %k]
  %p = arith.cmpi sle, %xm, %ym : index
  %q = arith.cmpi sle, %xk, %yk : index
  return %p, %q : i1, i1
}
func.func @tgt(%x: index, %y: index, %m: index, %k: index) -> (i1, i1) {
  %xk = affine.apply affine_map<()[x, k] -> (x * k)>()[%x, %k]
  %yk = affine.apply affine_map<()[y, k] -> (y * k)>()[%y, %k]
  %p = arith.constant true
  %q = arith.cmpi sle, %xk, %yk : index
  return %p, %q : i1, i1
}
// WRONG whatever the sign: %p, %q => %p, %p

// -----
// CASE facts settle a minimum
func.func @src(%x: index, %y: index, %z: index) -> index {
  %ok = arith.cmpi sle, %x, %y : index
  cf.assert %ok, "out of range"
  %m = arith.minsi %x, %y : index
  %r = arith.minsi %m, %z : index
  return %r : index
}
func.func @tgt(%x: index, %y: index, %z: index) -> index {
  %r = arith.minsi %x, %z : index
  return %r : index
}
// WRONG the greater: %x, %z => %y, %z

// -----
// CASE a promise of BEFORE may be used
func.func @src(%i: index, %j: index, %n: index) -> index {
  %x = affine.linearize_index disjoint [%i, %j] by (%n) : index
  %d:2 = affine.delinearize_index %x into (%n) : index, index
  return %d#1 : index
}
func.func @tgt(%i: index, %j: index, %n: index) -> index {
  %x = affine.linearize_index [%i, %j] by (%n) : index
  return %j : index
}
// WRONG the other digit: return %j => return %i

// -----
// CASE a promise of AFTER must be proved
func.func @src(%i: index, %j: index, %n: index) -> index {
  %r = affine.linearize_index [%i, %j] by (%n) : index
  return %r : index
}
func.func @tgt(%i: index, %j: index, %n: index) -> index {
  %r = affine.apply affine_map<()[i, j, n] -> (i * n + j)>()[%i, %j, %n]
  return %r : index
}
// WRONG disjoint: affine.apply affine_map<()[i, j, n] -> (i * n + j)>()[%i, %j, %n] => affine.linearize_index disjoint [%i, %j] by (%n) : index

// -----
// CASE a branch gives its facts only inside
func.func @src(%a: tensor<?xf32>, %i: index, %c: i1, %x: f32) -> f32 {
  %r = scf.if %c -> f32 {
    %e = tensor.extract %a[%i] : tensor<?xf32>
    scf.yield %e : f32
  } else {
    scf.yield %x : f32
  }
  return %r : f32
}
func.func @tgt(%a: tensor<?xf32>, %i: index, %c: i1, %x: f32) -> f32 {
  %yes = arith.constant true
  %r = scf.if %c -> f32 {
    %e = tensor.extract %a[%i] : tensor<?xf32>
    scf.yield %e : f32
  } else {
    scf.yield %x : f32
  }
  %s = arith.select %c, %r, %x : f32
  return %s : f32
}
// WRONG hoisted: scf.if %c => scf.if %yes

// -----
// CASE a loop gives its facts only if it runs
func.func @src(%a: memref<?xf32>, %n: index, %k: index) {
  affine.for %i = 0 to %n {
    %e = affine.load %a[%i + symbol(%k)] : memref<?xf32>
  }
  return
}
func.func @tgt(%a: memref<?xf32>, %n: index, %k: index) {
  %c0 = arith.constant 0 : index
  %runs = arith.cmpi sgt, %n, %c0 : index
  scf.if %runs {
    %e = affine.load %a[symbol(%k) + symbol(%n) - 1] : memref<?xf32>
    %f = affine.load %a[symbol(%k)] : memref<?xf32>
  }
  return
}
// WRONG one further: - 1] => + 0]
// WRONG though it does not run: sgt => sge

// -----
// CASE a loop gives facts about values only where it runs
func.func @src(%a: tensor<?xi32>, %n: index) {
  affine.for %i = 0 to %n {
    %e = tensor.extract %a[%i] : tensor<?xi32>
    %q = arith.divui %e, %e : i32
  }
  return
}
func.func @tgt(%a: tensor<?xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %m = tensor.dim %a, %c0 : tensor<?xi32>
  affine.for %j = 0 to %n step 2 {
    %e = tensor.extract %a[%j] : tensor<?xi32>
    %q = arith.remui %e, %e : i32
  }
  return
}
// WRONG all of the tensor: to %n => to %m

// -----
// CASE a slice has its size
func.func @src(%a: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %r = tensor.extract_slice %a[0] [%n] [1] : tensor<?xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}
func.func @tgt(%a: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %m = tensor.dim %a, %c0 : tensor<?xf32>
  %s = tensor.extract_slice %a[0] [%m] [1] : tensor<?xf32> to tensor<?xf32>
  %r = tensor.extract_slice %s[0] [%n] [1] : tensor<?xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}
// WRONG the whole: return %r => return %s

// -----
// CASE a copy is its source
func.func @src(%a: tensor<3x3xf32>) -> tensor<3x3xf32> {
  return %a : tensor<3x3xf32>
}
func.func @tgt(%a: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %r = tensor.generate {
  ^bb0(%i: index, %j: index):
    %e = tensor.extract %a[%i, %j] : tensor<3x3xf32>
    tensor.yield %e : f32
  } : tensor<3x3xf32>
  return %r : tensor<3x3xf32>
}
// WRONG transposed: [%i, %j] => [%j, %i]

// -----
// CASE a load sees the latest store
func.func @src(%a: memref<?xf32>, %i: index, %j: index, %x: f32, %y: f32) -> f32 {
  affine.store %x, %a[symbol(%i)] : memref<?xf32>
  affine.store %y, %a[symbol(%i) + 1] : memref<?xf32>
  %e = affine.load %a[symbol(%j)] : memref<?xf32>
  %f = affine.load %a[symbol(%i)] : memref<?xf32>
  %r = arith.subf %e, %f : f32
  return %r : f32
}
func.func @tgt(%a: memref<?xf32>, %i: index, %j: index, %x: f32, %y: f32) -> f32 {
  affine.store %y, %a[symbol(%i) + 1] : memref<?xf32>
  affine.store %x, %a[symbol(%i)] : memref<?xf32>
  %e = affine.load %a[symbol(%j)] : memref<?xf32>
  %r = arith.subf %e, %x : f32
  return %r : f32
}
// WRONG at another place: subf %e, %x => subf %x, %x

// -----
// CASE effects keep their order
func.func private @g(i32)
func.func @src(%x: i32, %y: i32) {
  func.call @g(%x) : (i32) -> ()
  func.call @g(%y) : (i32) -> ()
  return
}
func.func @tgt(%x: i32, %y: i32) {
  %z = arith.maxsi %x, %x : i32
  func.call @g(%z) : (i32) -> ()
  func.call @g(%y) : (i32) -> ()
  return
}
// WRONG swapped: @g(%y) => @g(%x) && @g(%z) => @g(%y)

// -----
// CASE a load may see a store by another name
func.func @src(%a: memref<?xf32>, %i: index, %j: index, %x: f32) -> f32 {
  affine.store %x, %a[symbol(%i) + 1] : memref<?xf32>
  affine.store %x, %a[symbol(%i) + 2] : memref<?xf32>
  %e = affine.load %a[symbol(%j)] : memref<?xf32>
  return %e : f32
}
func.func @tgt(%a: memref<?xf32>, %i: index, %j: index, %x: f32) -> f32 {
  %old = affine.load %a[symbol(%j)] : memref<?xf32>
  affine.store %x, %a[symbol(%i) + 1] : memref<?xf32>
  affine.store %x, %a[symbol(%i) + 2] : memref<?xf32>
  %e = affine.load %a[symbol(%j)] : memref<?xf32>
  return %e : f32
}
// WRONG it does not: return %e => return %old

// -----
// CASE layers are matched one by one
func.func @src(%x0: tensor<64xf32>, %w: tensor<64xf32>) -> tensor<64xf32> {
  %x1 = arith.divf %x0, %w : tensor<64xf32>
  %x2 = arith.divf %x1, %w : tensor<64xf32>
  %x3 = arith.divf %x2, %w : tensor<64xf32>
  %x4 = arith.divf %x3, %w : tensor<64xf32>
  %x5 = arith.divf %x4, %w : tensor<64xf32>
  %x6 = arith.divf %x5, %w : tensor<64xf32>
  %x7 = arith.divf %x6, %w : tensor<64xf32>
  %x8 = arith.divf %x7, %w : tensor<64xf32>
  %x9 = arith.divf %x8, %w : tensor<64xf32>
  %x10 = arith.divf %x9, %w : tensor<64xf32>
  %x11 = arith.divf %x10, %w : tensor<64xf32>
  %x12 = arith.divf %x11, %w : tensor<64xf32>
  %x13 = arith.divf %x12, %w : tensor<64xf32>
  return %x13 : tensor<64xf32>
}
func.func @tgt(%x0: tensor<64xf32>, %w: tensor<64xf32>) -> tensor<64xf32> {
  %k = arith.constant dense<-0.0> : tensor<64xf32>
  %v = linalg.add ins(%w, %k : tensor<64xf32>, tensor<64xf32>) outs(%w : tensor<64xf32>) -> tensor<64xf32>
  %u = tensor.concat dim(0) %v, %x0 : (tensor<64xf32>, tensor<64xf32>) -> tensor<128xf32>
  %s = tensor.extract_slice %u[0] [64] [1] : tensor<128xf32> to tensor<64xf32>
  %x1 = arith.divf %x0, %s : tensor<64xf32>
  %x2 = arith.divf %x1, %s : tensor<64xf32>
  %x3 = arith.divf %x2, %s : tensor<64xf32>
  %x4 = arith.divf %x3, %s : tensor<64xf32>
  %x5 = arith.divf %x4, %s : tensor<64xf32>
  %x6 = arith.divf %x5, %s : tensor<64xf32>
  %x7 = arith.divf %x6, %s : tensor<64xf32>
  %x8 = arith.divf %x7, %s : tensor<64xf32>
  %x9 = arith.divf %x8, %s : tensor<64xf32>
  %x10 = arith.divf %x9, %s : tensor<64xf32>
  %x11 = arith.divf %x10, %s : tensor<64xf32>
  %x12 = arith.divf %x11, %s : tensor<64xf32>
  %x13 = arith.divf %x12, %s : tensor<64xf32>
  return %x13 : tensor<64xf32>
}
// WRONG one differs: %x12, %s => %s, %x12

// -----
// CASE an intricate size keeps the lower bound that it has
func.func @src(%a: index, %b: index, %c: index, %d: index) -> index {
  %c0 = arith.constant 0 : index
  %ok = arith.cmpi sge, %a, %c0 : index
  cf.assert %ok, "not negative"
  %s = affine.apply affine_map<()[a, b, c] -> (a floordiv (b floordiv c))>()[%a, %b, %c]
  %r = affine.apply affine_map<()[s, d] -> (s * d)>()[%s, %d]
  return %r : index
}
func.func @tgt(%a: index, %b: index, %c: index, %d: index) -> index {
  %c0 = arith.constant 0 : index
  %s = affine.apply affine_map<()[a, b, c] -> (a floordiv (b floordiv c))>()[%a, %b, %c]
  %p = affine.apply affine_map<()[s, d] -> (s * d)>()[%s, %d]
  %ok = arith.cmpi sge, %s, %c0 : index
  %r = arith.select %ok, %p, %d : index
  return %r : index
}
// WRONG and no higher one: cmpi sge => cmpi sgt

// -----
// CASE an intricate size keeps the upper bound that it has
func.func @src(%a: index, %b: index, %c: index, %d: index) -> i1 {
  %q = affine.apply affine_map<()[a, b, d] -> (a floordiv b + a floordiv d)>()[%a, %b, %d]
  %r = arith.constant true
  return %r : i1
}
func.func @tgt(%a: index, %b: index, %c: index, %d: index) -> i1 {
  %s = affine.min affine_map<()[a, b, c] -> (a floordiv b, c)>()[%a, %b, %c]
  %p = affine.apply affine_map<()[s, d] -> (s * d)>()[%s, %d]
  %q = affine.apply affine_map<()[s, d] -> (s * d)>()[%c, %d]
  %r = arith.cmpi sle, %p, %q : index
  return %r : i1
}
// WRONG and no other: [%c, %d] => [%b, %d]
