// CASE a count of bits is signed like any integer
func.func @src(%x: i2) -> i8 {
  %c = math.ctpop %x : i2
  %r = arith.extsi %c : i2 to i8
  return %r : i8
}
func.func @tgt(%x: i2) -> i8 {
  %w = arith.extui %x : i2 to i8
  %n = math.ctpop %w : i8
  %c = arith.trunci %n : i8 to i2
  %r = arith.extsi %c : i2 to i8
  return %r : i8
}
// WRONG unsigned: extsi => extui

// -----
// CASE a cast to index drops the high bits
func.func @src(%x: i128, %t: tensor<?xf32>) -> i128 {
  %i = arith.index_cast %x : i128 to index
  %e = tensor.extract %t[%i] : tensor<?xf32>
  %r = arith.index_cast %i : index to i128
  return %r : i128
}
func.func @tgt(%x: i128, %t: tensor<?xf32>) -> i128 {
  %l = arith.trunci %x : i128 to i64
  %r = arith.extsi %l : i64 to i128
  return %r : i128
}
// WRONG they are kept: arith.extsi %l : i64 to i128 => arith.maxsi %x, %x : i128

// -----
// CASE an oversized shift of an index promises nothing
func.func @src(%x: index) -> index {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %h = arith.shli %x, %c64 overflow<nsw> : index
  %r = arith.addi %x, %c0 : index
  return %r : index
}
func.func @tgt(%x: index) -> index {
  %c0 = arith.constant 0 : index
  %r = arith.subi %x, %c0 : index
  return %r : index
}
// WRONG the index is taken to be zero: subi => muli

// -----
// CASE uninitialised memory may be the least integer
func.func @src(%x: i32) -> i32 {
  %r = arith.addi %x, %x : i32
  return %r : i32
}
func.func @tgt(%x: i32) -> i32 {
  %e = tensor.empty() : tensor<i32>
  %u = tensor.extract %e[] : tensor<i32>
  %k = arith.constant 2 : i32
  %q = arith.divsi %u, %k : i32
  %r = arith.addi %x, %x : i32
  return %r : i32
}
// WRONG divided by minus one: constant 2 => constant -1

// -----
// CASE a narrow integer meets a wide mask
func.func @src(%x: i4) -> i128 {
  %k = arith.constant 18446744073709551616 : i128
  %w = arith.extui %x : i4 to i128
  %r = arith.ori %w, %k : i128
  return %r : i128
}
func.func @tgt(%x: i4) -> i128 {
  %k = arith.constant 18446744073709551616 : i128
  %w = arith.extui %x : i4 to i128
  %r = arith.xori %w, %k : i128
  return %r : i128
}
// WRONG with its sign: extui => extsi

// -----
// CASE bits come back from a float as they were
func.func @src(%x: i16) -> bf16 {
  %h = arith.bitcast %x : i16 to f16
  %r = arith.bitcast %h : f16 to bf16
  return %r : bf16
}
func.func @tgt(%x: i16) -> bf16 {
  %r = arith.bitcast %x : i16 to bf16
  return %r : bf16
}
// WRONG converted: bitcast => sitofp

// -----
// CASE an element may be extracted as one lane
func.func @src(%v: vector<4xf32>) -> vector<1xf32> {
  %r = vector.extract %v[2] : vector<1xf32> from vector<4xf32>
  return %r : vector<1xf32>
}
func.func @tgt(%v: vector<4xf32>) -> vector<1xf32> {
  %e = vector.extract %v[2] : f32 from vector<4xf32>
  %r = vector.broadcast %e : f32 to vector<1xf32>
  return %r : vector<1xf32>
}
// WRONG another: [2] => [1]

// -----
// CASE one lane may be extracted as an element
func.func @src(%v: vector<4x1xf32>) -> f32 {
  %r = vector.extract %v[2] : f32 from vector<4x1xf32>
  return %r : f32
}
func.func @tgt(%v: vector<4x1xf32>) -> f32 {
  %r = vector.extract %v[2, 0] : f32 from vector<4x1xf32>
  return %r : f32
}
// WRONG another: [2, => [1,

// -----
// CASE fast ops may be fused under others
func.func @src(%x: f32, %y: f32, %z: f32) -> f32 {
  %m = arith.mulf %x, %y fastmath<fast> : f32
  %s = arith.addf %m, %z fastmath<fast> : f32
  %r = arith.subf %s, %x fastmath<fast> : f32
  return %r : f32
}
func.func @tgt(%x: f32, %y: f32, %z: f32) -> f32 {
  %s = math.fma %x, %y, %z fastmath<fast> : f32
  %r = arith.subf %s, %x fastmath<fast> : f32
  return %r : f32
}
// WRONG with another addend: %x, %y, %z => %x, %z, %y

// -----
// CASE a fused op keeps the promises of both its parts
func.func @src(%x: f32, %y: f32, %z: f32) -> f32 {
  %m = arith.mulf %x, %y fastmath<contract, nnan> : f32
  %r = arith.addf %m, %z fastmath<contract, nnan, ninf> : f32
  return %r : f32
}
func.func @tgt(%x: f32, %y: f32, %z: f32) -> f32 {
  %r = math.fma %x, %y, %z fastmath<contract, nnan> : f32
  return %r : f32
}
// WRONG those of one: nnan => nnan, ninf
// OPEN those of one: few inputs overflow only when fused

// -----
// CASE a product with zero is zero if it is no NaN
func.func @src(%x: f32, %y: f32) -> f32 {
  %k = arith.constant 0.0 : f32
  %a = arith.mulf %x, %k fastmath<nsz> : f32
  %b = arith.mulf %y, %k fastmath<nnan, nsz> : f32
  %r = math.fma %a, %b, %y : f32
  return %r : f32
}
func.func @tgt(%x: f32, %y: f32) -> f32 {
  %k = arith.constant 0.0 : f32
  %a = arith.mulf %x, %k fastmath<nsz> : f32
  %r = math.fma %a, %k, %y : f32
  return %r : f32
}
// WRONG and if it may be: fma %a => fma %k
// OPEN and if it may be: with any flag, a difference in what is not finite refutes nothing

// -----
// CASE two negations cancel in a fast product
func.func @src(%x: f32, %y: f32) -> f32 {
  %a = arith.negf %x : f32
  %b = arith.negf %y fastmath<fast> : f32
  %r = arith.mulf %a, %b fastmath<fast> : f32
  return %r : f32
}
func.func @tgt(%x: f32, %y: f32) -> f32 {
  %a = arith.negf %x : f32
  %r = arith.mulf %x, %y fastmath<fast> : f32
  return %r : f32
}
// WRONG one does: mulf %x => mulf %a

// -----
// CASE contract lets a rounding be left out
func.func @src(%x: f32) -> f32 {
  %h = arith.truncf %x fastmath<contract> : f32 to f16
  %r = arith.extf %h fastmath<contract> : f16 to f32
  return %r : f32
}
func.func @tgt(%x: f32) -> f32 {
  %k = arith.constant 1.0 : f32
  %r = arith.mulf %x, %k : f32
  return %r : f32
}
// WRONG and the sign: 1.0 => -1.0

// -----
// CASE under nsz a maximum may give either zero
func.func @src(%x: f32, %y: f32) -> f32 {
  %r = arith.maximumf %x, %y fastmath<nsz> : f32
  return %r : f32
}
func.func @tgt(%x: f32, %y: f32) -> f32 {
  %c = arith.cmpf ugt, %x, %y : f32
  %s = arith.select %c, %x, %y : f32
  %n = arith.cmpf uno, %y, %y : f32
  %r = arith.select %n, %y, %s : f32
  return %r : f32
}
// WRONG but not lose a NaN: ugt => ogt
// OPEN but not lose a NaN: with any flag, a difference in what is not finite refutes nothing

// -----
// CASE iterator types follow an interchange
func.func @src(%m: tensor<?x?xf32>, %o: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
  ins(%m : tensor<?x?xf32>) outs(%o : tensor<?xf32>) {
  ^bb0(%x: f32, %s: f32):
  %t = arith.addf %s, %x : f32
  linalg.yield %t : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}
func.func @tgt(%m: tensor<?x?xf32>, %o: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j)>], iterator_types = ["reduction", "parallel"]}
  ins(%m : tensor<?x?xf32>) outs(%o : tensor<?xf32>) {
  ^bb0(%x: f32, %s: f32):
  %t = arith.addf %s, %x : f32
  linalg.yield %t : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}
// WRONG they stay: "reduction", "parallel" => "parallel", "reduction"
// OPEN they stay: a run takes the loops in order

// -----
// CASE a loop of one step may be called parallel
func.func @src(%m: tensor<?x1xf32>, %o: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
  ins(%m : tensor<?x1xf32>) outs(%o : tensor<?xf32>) {
  ^bb0(%x: f32, %s: f32):
  %t = arith.addf %s, %x : f32
  linalg.yield %t : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}
func.func @tgt(%m: tensor<?x1xf32>, %o: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "parallel"]}
  ins(%m : tensor<?x1xf32>) outs(%o : tensor<?xf32>) {
  ^bb0(%x: f32, %s: f32):
  %t = arith.addf %s, %x : f32
  linalg.yield %t : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}
