// Sweeps of Gauss-Seidel, in place. A point reads its right neighbour from the sweep before.
func.func @stencil(%u: memref<?xf32>, %sweeps: index) {
  %c0 = arith.constant 0 : index
  %half = arith.constant 0.5 : f32
  %n = memref.dim %u, %c0 : memref<?xf32>
  affine.for %t = 0 to %sweeps {
    affine.for %i = 1 to affine_map<()[n] -> (n - 1)>()[%n] {
      %left = affine.load %u[%i - 1] : memref<?xf32>
      %right = affine.load %u[%i + 1] : memref<?xf32>
      %sum = arith.addf %left, %right : f32
      %mean = arith.mulf %sum, %half : f32
      affine.store %mean, %u[%i] : memref<?xf32>
    }
  }
  return
}
