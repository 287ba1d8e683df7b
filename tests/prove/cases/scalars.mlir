// CASE inner wraps drop out
func.func @src(%x: i32, %y: i32) -> i32 {
  %s = arith.addi %x, %y : i32
  %r = arith.subi %s, %y : i32
  return %r : i32
}
func.func @tgt(%x: i32, %y: i32) -> i32 {
  %a = arith.extsi %x : i32 to i64
  %b = arith.trunci %a : i64 to i48
  %c = arith.extsi %b : i48 to i64
  %r = arith.trunci %c : i64 to i32
  return %r : i32
}
// WRONG through a byte: to i48 => to i8 && i48 to => i8 to

// -----
// CASE a sum that fits needs no wrap
func.func @src(%x: i8) -> i32 {
  %k = arith.constant 100 : i8
  %one = arith.constant 1 : i8
  %ok = arith.cmpi slt, %x, %k : i8
  %s = arith.addi %x, %one : i8
  %t = arith.select %ok, %s, %k : i8
  %r = arith.extsi %t : i8 to i32
  return %r : i32
}
func.func @tgt(%x: i8) -> i32 {
  %k = arith.constant 100 : i32
  %one = arith.constant 1 : i32
  %w = arith.extsi %x : i8 to i32
  %s = arith.addi %w, %one : i32
  %r = arith.minsi %s, %k : i32
  return %r : i32
}

// -----
// CASE a successor is greater unless it wraps
func.func @src(%x: i32) -> i1 {
  %one = arith.constant 1 : i32
  %s = arith.addi %x, %one : i32
  %r = arith.cmpi sgt, %s, %x : i32
  return %r : i1
}
func.func @tgt(%x: i32) -> i1 {
  %k = arith.constant 2147483647 : i32
  %r = arith.cmpi ne, %x, %k : i32
  return %r : i1
}
// WRONG always: cmpi ne => cmpi sle

// -----
// CASE an odd number is not zero
func.func @src(%x: index) -> i1 {
  %c0 = arith.constant 0 : index
  %s = affine.apply affine_map<()[x] -> (x * 2 + 1)>()[%x]
  %r = arith.cmpi eq, %s, %c0 : index
  return %r : i1
}
func.func @tgt(%x: index) -> i1 {
  %c0 = arith.constant 0 : index
  %r = arith.cmpi ult, %x, %c0 : index
  return %r : i1
}
// WRONG halved: ult => eq

// -----
// CASE a minimum is large if both are
func.func @src(%x: i32, %y: i32, %k: i32) -> i1 {
  %m = arith.minsi %x, %y : i32
  %r = arith.cmpi sge, %m, %k : i32
  return %r : i1
}
func.func @tgt(%x: i32, %y: i32, %k: i32) -> i1 {
  %a = arith.cmpi sge, %x, %k : i32
  %b = arith.cmpi sge, %y, %k : i32
  %r = arith.andi %a, %b : i1
  return %r : i1
}
// WRONG either: andi => ori

// -----
// CASE a power of two has an exact inverse
func.func @src(%x: f32) -> (f32, f32) {
  %a = arith.constant 4.0 : f32
  %b = arith.constant 5.0 : f32
  %p = arith.divf %x, %a : f32
  %q = arith.divf %x, %b : f32
  return %p, %q : f32, f32
}
func.func @tgt(%x: f32) -> (f32, f32) {
  %a = arith.constant 0.25 : f32
  %b = arith.constant 5.0 : f32
  %p = arith.mulf %x, %a : f32
  %q = arith.divf %x, %b : f32
  return %p, %q : f32, f32
}
// WRONG a fifth: 5.0 => 0.2 && divf => mulf

// -----
// CASE widening a float loses nothing
func.func @src(%x: f32) -> f32 {
  return %x : f32
}
func.func @tgt(%x: f32) -> f32 {
  %w = arith.extf %x : f32 to f64
  %r = arith.truncf %w : f64 to f32
  return %r : f32
}
// WRONG narrowed: extf %x : f32 to f64 => truncf %x : f32 to f16 && truncf %w : f64 => extf %w : f16

// -----
// CASE minus zero is neutral
func.func @src(%x: f32) -> f32 {
  return %x : f32
}
func.func @tgt(%x: f32) -> f32 {
  %z = arith.constant -0.0 : f32
  %r = arith.addf %x, %z : f32
  return %r : f32
}
// WRONG plus zero: -0.0 => 0.0

// -----
// CASE poison may be replaced by a value
func.func @src(%x: i32, %y: i32) -> (i32, i32) {
  %p = arith.addi %x, %y overflow<nsw> : i32
  %q = arith.subi %x, %y : i32
  return %p, %q : i32, i32
}
func.func @tgt(%x: i32, %y: i32) -> (i32, i32) {
  %p = arith.addi %x, %y : i32
  %q = arith.subi %x, %y : i32
  return %p, %q : i32, i32
}
// WRONG a new promise: subi %x, %y => subi %x, %y overflow<nsw>

// -----
// CASE poison times zero is poison
func.func @src(%x: i32, %y: i32) -> i32 {
  %r = arith.constant 0 : i32
  return %r : i32
}
func.func @tgt(%x: i32, %y: i32) -> i32 {
  %z = arith.constant 0 : i32
  %p = arith.addi %x, %y : i32
  %r = arith.muli %p, %z : i32
  return %r : i32
}
// WRONG an oversized shift: addi => shli

// -----
// CASE unspecified contents may be replaced
func.func @src(%x: f32) -> (tensor<4xf32>, tensor<4xf32>) {
  %e = tensor.empty() : tensor<4xf32>
  %s = tensor.splat %x : tensor<4xf32>
  return %e, %s : tensor<4xf32>, tensor<4xf32>
}
func.func @tgt(%x: f32) -> (tensor<4xf32>, tensor<4xf32>) {
  %e = tensor.empty() : tensor<4xf32>
  %s = tensor.splat %x : tensor<4xf32>
  return %s, %s : tensor<4xf32>, tensor<4xf32>
}
// WRONG the reverse: %s, %s => %s, %e

// -----
// CASE operands of a commutative op may swap
func.func @src(%a: tensor<?xf32>, %i: index, %x: f32) -> f32 {
  %e = tensor.extract %a[%i] : tensor<?xf32>
  %s = arith.addf %e, %x : f32
  %r = arith.divf %s, %x : f32
  return %r : f32
}
func.func @tgt(%a: tensor<?xf32>, %i: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %j = arith.maxsi %i, %c0 : index
  %e = tensor.extract %a[%j] : tensor<?xf32>
  %s = arith.addf %x, %e : f32
  %r = arith.divf %s, %x : f32
  return %r : f32
}
// WRONG those of a division: divf %s, %x => divf %x, %s
// WRONG another element: maxsi => minsi
// WRONG another function: addf => mulf

// -----
// CASE contract allows a fused multiply-add
func.func @src(%x: f32, %y: f32, %z: f32) -> (f32, f32) {
  %m = arith.mulf %x, %y fastmath<contract> : f32
  %p = arith.addf %m, %z fastmath<contract> : f32
  %q = arith.addf %m, %x : f32
  return %p, %q : f32, f32
}
func.func @tgt(%x: f32, %y: f32, %z: f32) -> (f32, f32) {
  %m = arith.mulf %x, %y : f32
  %p = math.fma %x, %y, %z : f32
  %q = arith.addf %m, %x : f32
  return %p, %q : f32, f32
}

// -----
// CASE a flag may be dropped
func.func @src(%x: f32, %y: f32) -> f32 {
  %r = arith.divf %x, %y fastmath<nsz, ninf> : f32
  return %r : f32
}
func.func @tgt(%x: f32, %y: f32) -> f32 {
  %r = arith.divf %x, %y fastmath<nsz> : f32
  return %r : f32
}
// WRONG one is added: <nsz> => <nsz, arcp>
// OPEN one is added: no run shows a liberty that need not be taken
// WRONG NaN is promised away: <nsz> => <nnan>

// -----
// CASE only a contractible product is fused
func.func @src(%x: f32, %y: f32, %z: f32) -> f32 {
  %m = arith.mulf %x, %y : f32
  %r = arith.addf %m, %z fastmath<contract> : f32
  return %r : f32
}
func.func @tgt(%x: f32, %y: f32, %z: f32) -> f32 {
  %m = arith.mulf %y, %x : f32
  %r = arith.addf %m, %z : f32
  return %r : f32
}
// WRONG fused: arith.addf %m, %z => math.fma %x, %y, %z
// OPEN fused: with any flag, differences of rounding refute nothing

// -----
// CASE bytes are tried one by one
func.func @src(%x: i8) -> i8 {
  %one = arith.constant 1 : i8
  %n = arith.subi %x, %one : i8
  %a = arith.andi %x, %n : i8
  %p = math.ctpop %a : i8
  %r = arith.addi %p, %one : i8
  return %r : i8
}
func.func @tgt(%x: i8) -> i8 {
  %one = arith.constant 1 : i8
  %p = math.ctpop %x : i8
  %r = arith.maxsi %p, %one : i8
  return %r : i8
}
// WRONG wrong at zero alone: maxsi %p, %one => maxsi %p, %p

// -----
// CASE the largest byte is tried too
func.func @src(%x: i8) -> i8 {
  %r = math.ctpop %x : i8
  return %r : i8
}
func.func @tgt(%x: i8) -> i8 {
  %top = arith.constant 127 : i8
  %m = arith.minsi %x, %top : i8
  %r = math.ctpop %m : i8
  return %r : i8
}
// WRONG wrong there: 127 => 126

// -----
// CASE bit-vectors decide masks
func.func @src(%x: i32, %y: i32) -> i32 {
  %r = arith.addi %x, %y : i32
  return %r : i32
}
func.func @tgt(%x: i32, %y: i32) -> i32 {
  %a = arith.andi %x, %y : i32
  %o = arith.ori %x, %y : i32
  %r = arith.addi %a, %o : i32
  return %r : i32
}
// WRONG no carry: ori => xori

// -----
// CASE IEEE theory decides small terms
func.func @src(%x: f16) -> f16 {
  %r = arith.addf %x, %x : f16
  return %r : f16
}
func.func @tgt(%x: f16) -> f16 {
  %k = arith.constant 2.0 : f16
  %r = arith.mulf %x, %k : f16
  return %r : f16
}
// WRONG nearly two: 2.0 => 2.002
