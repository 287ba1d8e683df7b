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

// -----
// CASE a stencil starts from the same contents
func.func @src(%a: memref<9x9xf32>, %b: memref<9x9xf32>, %c: memref<9x9xf32>) {
  memref.copy %b, %a : memref<9x9xf32> to memref<9x9xf32>
  affine.for %i = 1 to 9 {
    affine.for %j = 1 to 9 {
      %u = affine.load %a[%i - 1, %j] : memref<9x9xf32>
      %v = affine.load %a[%i, %j - 1] : memref<9x9xf32>
      %w = arith.subf %u, %v : f32
      affine.store %w, %a[%i, %j] : memref<9x9xf32>
    }
  }
  return
}
func.func @tgt(%a: memref<9x9xf32>, %b: memref<9x9xf32>, %c: memref<9x9xf32>) {
  memref.copy %b, %a : memref<9x9xf32> to memref<9x9xf32>
  affine.for %j = 1 to 9 {
    affine.for %i = 1 to 9 {
      %u = affine.load %a[%i - 1, %j] : memref<9x9xf32>
      %v = affine.load %a[%i, %j - 1] : memref<9x9xf32>
      %w = arith.subf %u, %v : f32
      affine.store %w, %a[%i, %j] : memref<9x9xf32>
    }
  }
  return
}
// WRONG from others: copy %b => copy %c
