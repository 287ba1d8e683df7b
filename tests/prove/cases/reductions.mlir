// CASE integers may be summed in any order
func.func @src(%a: tensor<?xi32>, %b: tensor<?xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xi32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%si = %x) -> i32 {
    %e = tensor.extract %a[%i] : tensor<?xi32>
    %t = arith.addi %si, %e : i32
    scf.yield %t : i32
  }
  return %r : i32
}
func.func @tgt(%a: tensor<?xi32>, %b: tensor<?xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xi32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%si = %x) -> i32 {
    %j = affine.apply affine_map<()[i, n] -> (n - 1 - i)>()[%i, %n]
    %e = tensor.extract %a[%j] : tensor<?xi32>
    %t = arith.addi %si, %e : i32
    scf.yield %t : i32
  }
  return %r : i32
}
// WRONG the first is left out: %c0 to => %c1 to
// WRONG the last each time: n - 1 - i => n - 1
// WRONG with a promise: %si, %e => %si, %e overflow<nsw>

// -----
// CASE floats may be summed in any order if asked
// REASSOCIATE
func.func @src(%a: tensor<?xf32>, %x: f32) -> f32 {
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
func.func @tgt(%a: tensor<?xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%si = %x) -> f32 {
    %j = affine.apply affine_map<()[i, n] -> (n - 1 - i)>()[%i, %n]
    %e = tensor.extract %a[%j] : tensor<?xf32>
    %t = arith.addf %si, %e : f32
    scf.yield %t : f32
  }
  return %r : f32
}
// WRONG one is left out: %c0 to => %c1 to

// -----
// CASE floats keep their order otherwise
func.func @src(%a: tensor<?xf32>, %x: f32) -> f32 {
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
func.func @tgt(%a: tensor<?xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%si = %x) -> f32 {
    %j = affine.apply affine_map<()[i, n] -> (i)>()[%i, %n]
    %e = tensor.extract %a[%j] : tensor<?xf32>
    %t = arith.addf %si, %e : f32
    scf.yield %t : f32
  }
  return %r : f32
}
// WRONG backwards: (i)> => (n - 1 - i)>

// -----
// CASE reassoc lets floats be summed in any order
func.func @src(%a: tensor<?xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%si = %x) -> f32 {
    %e = tensor.extract %a[%i] : tensor<?xf32>
    %t = arith.addf %si, %e fastmath<reassoc> : f32
    scf.yield %t : f32
  }
  return %r : f32
}
func.func @tgt(%a: tensor<?xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant -0.0 : f32
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%si = %z) -> f32 {
    %j = affine.apply affine_map<()[i, n] -> (n - 1 - i)>()[%i, %n]
    %e = tensor.extract %a[%j] : tensor<?xf32>
    %t = arith.addf %si, %e : f32
    scf.yield %t : f32
  }
  %w = arith.addf %r, %x : f32
  return %w : f32
}
// WRONG from plus zero: -0.0 => 0.0
// OPEN from plus zero: with any flag, the sign of a zero refutes nothing

// -----
// CASE a maximum may take an element twice
func.func @src(%a: tensor<?xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xi32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%si = %x) -> i32 {
    %e = tensor.extract %a[%i] : tensor<?xi32>
    %t = arith.maxsi %si, %e : i32
    scf.yield %t : i32
  }
  return %r : i32
}
func.func @tgt(%a: tensor<?xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xi32>
  %h = scf.for %i = %c0 to %n step %c1 iter_args(%si = %x) -> i32 {
    %e = tensor.extract %a[%i] : tensor<?xi32>
    %t = arith.maxsi %si, %e : i32
    scf.yield %t : i32
  }
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%si = %h) -> i32 {
    %e = tensor.extract %a[%i] : tensor<?xi32>
    %t = arith.maxsi %si, %e : i32
    scf.yield %t : i32
  }
  return %r : i32
}
// WRONG without its start: (%si = %x) => (%si = %z) && %n = => %z = arith.constant 0 : i32 %n =

// -----
// CASE an exclusive or may not
func.func @src(%a: tensor<?xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xi32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%si = %x) -> i32 {
    %e = tensor.extract %a[%i] : tensor<?xi32>
    %t = arith.xori %si, %e : i32
    scf.yield %t : i32
  }
  return %r : i32
}
func.func @tgt(%a: tensor<?xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xi32>
  %h = scf.for %i = %c0 to %n step %c1 iter_args(%si = %x) -> i32 {
    %e = tensor.extract %a[%i] : tensor<?xi32>
    %t = arith.xori %si, %e : i32
    scf.yield %t : i32
  }
  %r = scf.for %i = %c0 to %c0 step %c1 iter_args(%si = %h) -> i32 {
    %e = tensor.extract %a[%i] : tensor<?xi32>
    %t = arith.xori %si, %e : i32
    scf.yield %t : i32
  }
  return %r : i32
}
// WRONG twice: %c0 to %c0 => %c0 to %n

// -----
// CASE a maximum may start from the least integer
func.func @src(%a: tensor<?xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xi32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%si = %x) -> i32 {
    %e = tensor.extract %a[%i] : tensor<?xi32>
    %t = arith.maxsi %si, %e : i32
    scf.yield %t : i32
  }
  return %r : i32
}
func.func @tgt(%a: tensor<?xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant -2147483648 : i32
  %n = tensor.dim %a, %c0 : tensor<?xi32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%si = %z) -> i32 {
    %j = affine.apply affine_map<()[i, n] -> (n - 1 - i)>()[%i, %n]
    %e = tensor.extract %a[%j] : tensor<?xi32>
    %t = arith.maxsi %si, %e : i32
    scf.yield %t : i32
  }
  %w = arith.maxsi %r, %x : i32
  return %w : i32
}
// WRONG from zero: -2147483648 => 0

// -----
// CASE a sum of rows is a sum of columns
func.func @src(%a: tensor<?x?xi32>, %x: tensor<i32>) -> tensor<i32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]} ins(%a : tensor<?x?xi32>) outs(%x : tensor<i32>) {
  ^bb0(%e: i32, %s: i32):
    %t = arith.addi %s, %e : i32
    linalg.yield %t : i32
  } -> tensor<i32>
  return %r : tensor<i32>
}
func.func @tgt(%a: tensor<?x?xi32>, %x: tensor<i32>) -> tensor<i32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]} ins(%a : tensor<?x?xi32>) outs(%x : tensor<i32>) {
  ^bb0(%e: i32, %s: i32):
    %t = arith.addi %s, %e : i32
    linalg.yield %t : i32
  } -> tensor<i32>
  return %r : tensor<i32>
}
// WRONG subtracted: addi %s, %e => subi %s, %e

// -----
// CASE an element is summed once
func.func @src(%a: tensor<?xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xi32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%si = %x) -> i32 {
    %e = tensor.extract %a[%i] : tensor<?xi32>
    %t = arith.addi %si, %e : i32
    scf.yield %t : i32
  }
  return %r : i32
}
func.func @tgt(%a: tensor<?xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xi32>
  %r = scf.for %o = %c0 to %n step %c1 iter_args(%acc = %x) -> i32 {
    %j = affine.apply affine_map<()[o, n] -> (n - 1 - o)>()[%o, %n]
    %k = arith.addi %c1, %c0 : index
    %u = scf.for %i = %c0 to %k step %c1 iter_args(%si = %acc) -> i32 {
      %e = tensor.extract %a[%j] : tensor<?xi32>
      %t = arith.addi %si, %e : i32
      scf.yield %t : i32
    }
    scf.yield %u : i32
  }
  return %r : i32
}
// WRONG over and over: addi %c1, %c0 => addi %c1, %o

// -----
// CASE an element is combined once
func.func @src(%a: tensor<?xi32>, %x: i32, %m: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ok = arith.cmpi sgt, %m, %c0 : index
  cf.assert %ok, "out of range"
  %n = tensor.dim %a, %c0 : tensor<?xi32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%si = %x) -> i32 {
    %e = tensor.extract %a[%i] : tensor<?xi32>
    %t = arith.xori %si, %e : i32
    scf.yield %t : i32
  }
  return %r : i32
}
func.func @tgt(%a: tensor<?xi32>, %x: i32, %m: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xi32>
  %r = scf.for %o = %c0 to %n step %c1 iter_args(%acc = %x) -> i32 {
    %u = scf.for %i = %c0 to %c1 step %c1 iter_args(%si = %acc) -> i32 {
      %e = tensor.extract %a[%o] : tensor<?xi32>
      %t = arith.xori %si, %e : i32
      scf.yield %t : i32
    }
    scf.yield %u : i32
  }
  return %r : i32
}
// WRONG in each of several turns: to %c1 => to %m

// -----
// CASE a sum from plus zero may be padded with zeros
func.func @src(%a: tensor<?xf32>, %x: f32) -> tensor<f32> {
  %init = arith.constant dense<0.0> : tensor<f32>
  %r = linalg.reduce { arith.addf } ins(%a : tensor<?xf32>) outs(%init : tensor<f32>) dimensions = [0]
  return %r : tensor<f32>
}
func.func @tgt(%a: tensor<?xf32>, %x: f32) -> tensor<f32> {
  %init = arith.constant dense<0.0> : tensor<f32>
  %pad = arith.constant 0.0 : f32
  %p = tensor.pad %a low[2] high[3] {
  ^bb0(%i: index):
    tensor.yield %pad : f32
  } : tensor<?xf32> to tensor<?xf32>
  %r = linalg.reduce { arith.addf } ins(%p : tensor<?xf32>) outs(%init : tensor<f32>) dimensions = [0]
  return %r : tensor<f32>
}
// WRONG padded with ones: constant 0.0 : f32 => constant 1.0 : f32

// -----
// CASE a sum from minus zero may be padded only with minus zeros
func.func @src(%a: tensor<?xf32>) -> tensor<f32> {
  %init = arith.constant dense<-0.0> : tensor<f32>
  %r = linalg.reduce { arith.addf } ins(%a : tensor<?xf32>) outs(%init : tensor<f32>) dimensions = [0]
  return %r : tensor<f32>
}
func.func @tgt(%a: tensor<?xf32>) -> tensor<f32> {
  %init = arith.constant dense<-0.0> : tensor<f32>
  %pad = arith.constant -0.0 : f32
  %p = tensor.pad %a low[0] high[3] {
  ^bb0(%i: index):
    tensor.yield %pad : f32
  } : tensor<?xf32> to tensor<?xf32>
  %r = linalg.reduce { arith.addf } ins(%p : tensor<?xf32>) outs(%init : tensor<f32>) dimensions = [0]
  return %r : tensor<f32>
}
// WRONG padded with plus zeros: constant -0.0 : f32 => constant 0.0 : f32
