// Which bin is updated depends on the data, so the model can only say which may be.
func.func @histogram(%samples: memref<?xindex>, %bins: memref<256xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %n = memref.dim %samples, %c0 : memref<?xindex>
  scf.for %i = %c0 to %n step %c1 {
    %bin = memref.load %samples[%i] : memref<?xindex>
    %old = memref.load %bins[%bin] : memref<256xi32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %bins[%bin] : memref<256xi32>
  }
  return
}
