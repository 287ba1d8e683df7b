// Forward substitution: x becomes the solution of lower * x = x. The inner loop carries a scalar.
func.func @triangular_solve(%lower: memref<?x?xf32>, %x: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %start = memref.load %x[%i] : memref<?xf32>
    %rest = scf.for %j = %c0 to %i step %c1 iter_args(%left = %start) -> f32 {
      %factor = memref.load %lower[%i, %j] : memref<?x?xf32>
      %known = memref.load %x[%j] : memref<?xf32>
      %product = arith.mulf %factor, %known : f32
      %next = arith.subf %left, %product : f32
      scf.yield %next : f32
    }
    %diagonal = memref.load %lower[%i, %i] : memref<?x?xf32>
    %solved = arith.divf %rest, %diagonal : f32
    memref.store %solved, %x[%i] : memref<?xf32>
  }
  return
}
