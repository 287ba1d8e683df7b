// CASE loops in lock step
func.func @src(%a: tensor<?xf32>, %x: f32, %y: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%si = %x) -> f32 {
    %e = tensor.extract %a[%i] : tensor<?xf32>
    %t = arith.addf %si, %e : f32
    scf.yield %t : f32
  }
  return %r : f32
}
func.func @tgt(%a: tensor<?xf32>, %x: f32, %y: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %m = affine.apply affine_map<()[n] -> (n + 1)>()[%n]
  %r = scf.for %i = %c1 to %m step %c1 iter_args(%si = %x) -> f32 {
    %j = affine.apply affine_map<()[i] -> (i - 1)>()[%i]
    %e = tensor.extract %a[%j] : tensor<?xf32>
    %t = arith.addf %e, %si : f32
    scf.yield %t : f32
  }
  return %r : f32
}
// WRONG another start: = %x) => = %y)
// WRONG another step: addf => mulf
// WRONG backwards: ()[i] -> (i - 1)>()[%i] => ()[i, n] -> (n - i)>()[%i, %n]
// WRONG one short: to %m => to %n

// -----
// CASE consecutive folds join
func.func @src(%a: tensor<?xf32>, %x: f32, %p: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%si = %x) -> f32 {
    %e = tensor.extract %a[%i] : tensor<?xf32>
    %t = arith.addf %si, %e : f32
    scf.yield %t : f32
  }
  return %r : f32
}
func.func @tgt(%a: tensor<?xf32>, %x: f32, %p: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %q = arith.maxsi %p, %c0 : index
  %k = arith.minsi %q, %n : index
  %rest = arith.subi %n, %k : index
  %h = scf.for %i = %c0 to %k step %c1 iter_args(%si = %x) -> f32 {
    %e = tensor.extract %a[%i] : tensor<?xf32>
    %t = arith.addf %si, %e : f32
    scf.yield %t : f32
  }
  %r = scf.for %j = %c0 to %rest step %c1 iter_args(%sj = %h) -> f32 {
    %at = arith.addi %j, %k : index
    %e = tensor.extract %a[%at] : tensor<?xf32>
    %t = arith.addf %sj, %e : f32
    scf.yield %t : f32
  }
  return %r : f32
}
// WRONG the second starts over: addi %j, %k => addi %j, %c0

// -----
// CASE tiles of a fold flatten
func.func @src(%a: tensor<?xf32>, %x: f32, %size: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ok = arith.cmpi sgt, %size, %c0 : index
  cf.assert %ok, "out of range"
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%si = %x) -> f32 {
    %e = tensor.extract %a[%i] : tensor<?xf32>
    %t = arith.addf %si, %e : f32
    scf.yield %t : f32
  }
  return %r : f32
}
func.func @tgt(%a: tensor<?xf32>, %x: f32, %size: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %r = scf.for %o = %c0 to %n step %size iter_args(%acc = %x) -> f32 {
    %len = affine.min affine_map<(o)[n, s] -> (n - o, s)>(%o)[%n, %size]
    %u = scf.for %i = %c0 to %len step %c1 iter_args(%si = %acc) -> f32 {
      %at = arith.addi %o, %i : index
      %e = tensor.extract %a[%at] : tensor<?xf32>
      %t = arith.addf %si, %e : f32
      scf.yield %t : f32
    }
    scf.yield %u : f32
  }
  return %r : f32
}
// WRONG at most 5 of each: (n - o, s) => (n - o, s, 5)

// -----
// CASE an unrolled fold keeps pace
func.func @src(%a: tensor<?xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1000 = arith.constant 1000 : index
  %r = scf.for %i = %c0 to %c1000 step %c1 iter_args(%si = %x) -> f32 {
    %e = tensor.extract %a[%i] : tensor<?xf32>
    %t = arith.addf %si, %e : f32
    scf.yield %t : f32
  }
  return %r : f32
}
func.func @tgt(%a: tensor<?xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c1000 = arith.constant 1000 : index
  %r = scf.for %i = %c0 to %c1000 step %c2 iter_args(%s = %x) -> f32 {
    %j = arith.addi %i, %c1 : index
    %e = tensor.extract %a[%i] : tensor<?xf32>
    %f = tensor.extract %a[%j] : tensor<?xf32>
    %t = arith.addf %s, %e : f32
    %u = arith.addf %t, %f : f32
    scf.yield %u : f32
  }
  return %r : f32
}
// WRONG the first twice: %t, %f => %t, %e

// -----
// CASE a guard becomes the bounds of a fold
func.func @src(%a: tensor<?xf32>, %x: f32, %k: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> f32 {
    %d = affine.apply affine_map<()[i] -> (i * 2)>()[%i]
    %late = arith.cmpi sge, %d, %k : index
    %e = tensor.extract %a[%i] : tensor<?xf32>
    %t = arith.addf %s, %e : f32
    %u = arith.select %late, %t, %s : f32
    scf.yield %u : f32
  }
  return %r : f32
}
func.func @tgt(%a: tensor<?xf32>, %x: f32, %k: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %lo = affine.max affine_map<()[k] -> (k ceildiv 2, 0)>()[%k]
  %r = scf.for %i = %lo to %n step %c1 iter_args(%si = %x) -> f32 {
    %e = tensor.extract %a[%i] : tensor<?xf32>
    %t = arith.addf %si, %e : f32
    scf.yield %t : f32
  }
  return %r : f32
}
// WRONG rounded down: ceildiv => floordiv

// -----
// CASE the last iteration alone counts
func.func @src(%n: index, %x: index) -> index {
  %r = affine.for %i = 0 to %n iter_args(%s = %x) -> index {
    affine.yield %i : index
  }
  return %r : index
}
func.func @tgt(%n: index, %x: index) -> index {
  %c0 = arith.constant 0 : index
  %last = affine.apply affine_map<()[n] -> (n - 1)>()[%n]
  %runs = arith.cmpi sgt, %n, %c0 : index
  %r = arith.select %runs, %last, %x : index
  return %r : index
}
// WRONG even if there is none: return %r => return %last

// -----
// CASE a constant stride has a closed form
func.func @src(%n: index, %x: i32) -> (i32, i32) {
  %r:2 = affine.for %i = 0 to %n iter_args(%s = %x, %p = %x) -> (i32, i32) {
    %t = arith.addi %s, %x : i32
    affine.yield %t, %p : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}
func.func @tgt(%n: index, %x: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %m = arith.maxsi %n, %c0 : index
  %k = arith.index_cast %m : index to i32
  %d = arith.muli %k, %x : i32
  %r = arith.addi %x, %d : i32
  return %r, %x : i32, i32
}
// WRONG a negative count: index_cast %m => index_cast %n

// -----
// CASE a short fold is written out
func.func @src(%a: tensor<?xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%si = %x) -> f32 {
    %e = tensor.extract %a[%i] : tensor<?xf32>
    %t = arith.addf %si, %e : f32
    scf.yield %t : f32
  }
  return %r : f32
}
func.func @tgt(%a: tensor<?xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %e = tensor.extract %a[%c0] : tensor<?xf32>
  %f = tensor.extract %a[%c1] : tensor<?xf32>
  %t = arith.addf %x, %e : f32
  %r = arith.addf %t, %f : f32
  return %r : f32
}
// WRONG in the other order: %x, %e => %x, %f && %t, %f => %t, %e

// -----
// CASE the last iteration is peeled
func.func @src(%a: tensor<?xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %ok = arith.cmpi sgt, %n, %c0 : index
  cf.assert %ok, "out of range"
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%si = %x) -> f32 {
    %e = tensor.extract %a[%i] : tensor<?xf32>
    %t = arith.addf %si, %e : f32
    scf.yield %t : f32
  }
  return %r : f32
}
func.func @tgt(%a: tensor<?xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %m = affine.apply affine_map<()[n] -> (n - 1)>()[%n]
  %h = scf.for %i = %c0 to %m step %c1 iter_args(%si = %x) -> f32 {
    %e = tensor.extract %a[%i] : tensor<?xf32>
    %t = arith.addf %si, %e : f32
    scf.yield %t : f32
  }
  %f = tensor.extract %a[%m] : tensor<?xf32>
  %r = arith.addf %h, %f : f32
  return %r : f32
}
// WRONG the first again: %a[%m] => %a[%c0]

// -----
// CASE each element is written by one tile
func.func @src(%a: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  affine.for %i = 0 to %n {
    %e = affine.load %a[%i] : memref<?xf32>
    %f = arith.negf %e : f32
    affine.store %f, %a[%i] : memref<?xf32>
  }
  return
}
func.func @tgt(%a: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  affine.for %o = 0 to %n step 4 {
    affine.for %i = affine_map<(o) -> (o)>(%o) to min affine_map<(o)[n] -> (o + 4, n)>(%o)[%n] {
      %e = affine.load %a[%i] : memref<?xf32>
      %f = arith.negf %e : f32
      affine.store %f, %a[%i] : memref<?xf32>
    }
  }
  return
}
// WRONG tiles overlap: o + 4 => o + 5
// WRONG the last tile is missing: 0 to %n => 0 to affine_map<()[n] -> (n floordiv 4 * 4)>()[%n]

// -----
// CASE a guarded store leaves the rest
func.func @src(%a: memref<?xf32>, %x: f32, %k: index) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  affine.for %i = 0 to %n {
    %c = arith.cmpi slt, %i, %k : index
    scf.if %c {
      memref.store %x, %a[%i] : memref<?xf32>
    }
  }
  return
}
func.func @tgt(%a: memref<?xf32>, %x: f32, %k: index) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %m = arith.minsi %n, %k : index
  affine.for %i = 0 to %m {
    memref.store %x, %a[%i] : memref<?xf32>
  }
  return
}
// WRONG all are stored: to %m => to %n

// -----
// CASE a shift reads elements that are not yet written
func.func @src(%a: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %m = affine.apply affine_map<()[n] -> (n - 1)>()[%n]
  affine.for %i = 0 to %m {
    %e = affine.load %a[%i + 1] : memref<?xf32>
    %f = arith.negf %e : f32
    affine.store %f, %a[%i] : memref<?xf32>
  }
  return
}
func.func @tgt(%a: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %m = affine.apply affine_map<()[n] -> (n - 1)>()[%n]
  %b = memref.alloc(%n) : memref<?xf32>
  memref.copy %a, %b : memref<?xf32> to memref<?xf32>
  affine.for %i = 0 to %m {
    %e = affine.load %b[symbol(%m) - %i] : memref<?xf32>
    %f = arith.negf %e : f32
    affine.store %f, %a[symbol(%m) - %i - 1] : memref<?xf32>
  }
  return
}
// WRONG backwards in place: load %b => load %a

// -----
// CASE a reversal needs a copy
func.func @src(%a: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %b = memref.alloc(%n) : memref<?xf32>
  memref.copy %a, %b : memref<?xf32> to memref<?xf32>
  affine.for %i = 0 to %n {
    %e = affine.load %b[symbol(%n) - %i - 1] : memref<?xf32>
    %f = arith.negf %e : f32
    affine.store %f, %a[%i] : memref<?xf32>
  }
  return
}
func.func @tgt(%a: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %b = memref.alloc(%n) : memref<?xf32>
  memref.copy %a, %b : memref<?xf32> to memref<?xf32>
  affine.for %i = 0 to %n {
    %e = affine.load %b[%i] : memref<?xf32>
    %f = arith.negf %e : f32
    affine.store %f, %a[symbol(%n) - %i - 1] : memref<?xf32>
  }
  return
}
// WRONG in place: load %b => load %a

// -----
// CASE an element that two iterations update takes them in turn
func.func @src(%a: memref<?xf32>, %n: index, %x: f32, %y: f32) {
  affine.for %i = 0 to %n {
    %ex = affine.load %a[%i] : memref<?xf32>
    %fx = arith.addf %ex, %x : f32
    affine.store %fx, %a[%i] : memref<?xf32>
    %ey = affine.load %a[%i + 1] : memref<?xf32>
    %fy = arith.mulf %ey, %y : f32
    affine.store %fy, %a[%i + 1] : memref<?xf32>
  }
  return
}
func.func @tgt(%a: memref<?xf32>, %n: index, %x: f32, %y: f32) {
  %c0 = arith.constant 0 : index
  %m = arith.maxsi %n, %c0 : index
  affine.for %i = 0 to %m {
    %ey = affine.load %a[%i + 1] : memref<?xf32>
    %fy = arith.mulf %ey, %y : f32
    affine.store %fy, %a[%i + 1] : memref<?xf32>
  }
  affine.for %i = 0 to %m {
    %ex = affine.load %a[%i] : memref<?xf32>
    %fx = arith.addf %ex, %x : f32
    affine.store %fx, %a[%i] : memref<?xf32>
  }
  return
}
// WRONG distributed in the order written: %ey = affine.load %a[%i + 1] => %ey = affine.load %a[%i] && mulf %ey, %y => addf %ey, %x && %fy, %a[%i + 1] => %fy, %a[%i] && %ex = affine.load %a[%i] => %ex = affine.load %a[%i + 1] && addf %ex, %x => mulf %ex, %y && %fx, %a[%i] => %fx, %a[%i + 1]

// -----
// CASE iterations that share no element may run in parallel
func.func @src(%a: memref<?xf32>, %n: index, %k: index) {
  affine.for %i = 0 to %n {
    %e = affine.load %a[%i * 2 + 1] : memref<?xf32>
    %f = arith.negf %e : f32
    affine.store %f, %a[%i * 2] : memref<?xf32>
  }
  affine.for %j = 0 to %k {
    %e = affine.load %a[%j + 1] : memref<?xf32>
    %f = arith.negf %e : f32
    affine.store %f, %a[%j] : memref<?xf32>
  }
  return
}
func.func @tgt(%a: memref<?xf32>, %n: index, %k: index) {
  affine.parallel (%i) = (0) to (symbol(%n)) {
    %e = affine.load %a[%i * 2 + 1] : memref<?xf32>
    %f = arith.negf %e : f32
    affine.store %f, %a[%i * 2] : memref<?xf32>
  }
  affine.for %j = 0 to %k {
    %e = affine.load %a[%j + 1] : memref<?xf32>
    %f = arith.negf %e : f32
    affine.store %f, %a[%j] : memref<?xf32>
  }
  return
}
// WRONG a shift races: affine.for %j = 0 to %k => affine.parallel (%j) = (0) to (symbol(%k))

// -----
// CASE tiles of a forall do not overlap
func.func @src(%a: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
  %r = tensor.splat %x : tensor<8xf32>
  return %r : tensor<8xf32>
}
func.func @tgt(%a: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
  %s = tensor.splat %x : tensor<4xf32>
  %r = scf.forall (%i) = (0) to (5) step (4) shared_outs(%o = %a) -> tensor<8xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[%i] [4] [1] : tensor<4xf32> into tensor<8xf32>
    }
  }
  return %r : tensor<8xf32>
}
// WRONG they do: step (4) => step (2)

// -----
// CASE a stencil may be interchanged
func.func @src(%a: memref<?x?xf32>, %n: index, %m: index, %x: f32) {
  affine.for %i = 1 to %n {
    affine.for %j = 1 to %m {
      %u = affine.load %a[%i - 1, %j] : memref<?x?xf32>
      %v = affine.load %a[%i, %j - 1] : memref<?x?xf32>
      %w = arith.subf %u, %v : f32
      affine.store %w, %a[%i, %j] : memref<?x?xf32>
    }
  }
  return
}
func.func @tgt(%a: memref<?x?xf32>, %n: index, %m: index, %x: f32) {
  %e = arith.negf %x : f32
  affine.for %j = 1 to %m {
    affine.for %i = 1 to %n {
      %u = affine.load %a[%i - 1, %j] : memref<?x?xf32>
      %v = affine.load %a[%i, %j - 1] : memref<?x?xf32>
      %w = arith.subf %u, %v : f32
      affine.store %w, %a[%i, %j] : memref<?x?xf32>
    }
  }
  return
}
// WRONG a row is left out: %i = 1 => %i = 2
// WRONG another value: %u, %v => %v, %u
// WRONG another start: %e = arith.negf %x : f32 => affine.for %k = 1 to min affine_map<()[n, m] -> (n, m, 2)>()[%n, %m] { affine.store %x, %a[0, 1] : memref<?x?xf32> }

// -----
// CASE a stencil keeps its dependences
func.func @src(%a: memref<?x?xf32>, %n: index, %m: index) {
  affine.for %i = 1 to %n {
    affine.for %j = 1 to %m {
      %u = affine.load %a[%i - 1, %j + 1] : memref<?x?xf32>
      %v = affine.load %a[%i, %j - 1] : memref<?x?xf32>
      %w = arith.subf %u, %v : f32
      affine.store %w, %a[%i, %j] : memref<?x?xf32>
    }
  }
  return
}
func.func @tgt(%a: memref<?x?xf32>, %n: index, %m: index) {
  affine.for %o = 1 to %n step 2 {
    affine.for %i = affine_map<(o) -> (o)>(%o) to min affine_map<(o)[n] -> (o + 2, n)>(%o)[%n] { affine.for %j = 1 to %m {
      %u = affine.load %a[%i - 1, %j + 1] : memref<?x?xf32>
      %v = affine.load %a[%i, %j - 1] : memref<?x?xf32>
      %w = arith.subf %u, %v : f32
      affine.store %w, %a[%i, %j] : memref<?x?xf32>
    } }
  }
  return
}
// WRONG jammed: { affine.for %j = 1 to %m { => { && step 2 { => step 2 { affine.for %j = 1 to %m {

// -----
// CASE a store stays inside its loop
func.func @src(%a: memref<?xf32>, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %ok = arith.cmpi sgt, %n, %c0 : index
  cf.assert %ok, "out of range"
  %e = memref.load %a[%n] : memref<?xf32>
  affine.for %i = 0 to %n {
    affine.store %x, %a[%i] : memref<?xf32>
  }
  return
}
func.func @tgt(%a: memref<?xf32>, %x: f32, %n: index) {
  %m = affine.apply affine_map<()[n] -> (n + 1)>()[%n]
  affine.for %i = 1 to %m {
    affine.store %x, %a[%i - 1] : memref<?xf32>
  }
  return
}
// WRONG one further: (n + 1) => (n + 2)

// -----
// CASE an update reads only its own element
func.func @src(%a: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %b = memref.alloc(%n) : memref<?xf32>
  memref.copy %a, %b : memref<?xf32> to memref<?xf32>
  affine.for %i = 0 to %n {
    %e = affine.load %b[0] : memref<?xf32>
    %f = arith.negf %e : f32
    affine.store %f, %a[%i] : memref<?xf32>
  }
  return
}
func.func @tgt(%a: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %b = memref.alloc(%n) : memref<?xf32>
  memref.copy %a, %b : memref<?xf32> to memref<?xf32>
  %m = arith.maxsi %n, %c0 : index
  affine.for %i = 0 to %m {
    %e = affine.load %b[0] : memref<?xf32>
    %f = arith.negf %e : f32
    affine.store %f, %a[%i] : memref<?xf32>
  }
  return
}
// WRONG the first in place: load %b => load %a
