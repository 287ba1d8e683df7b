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
