// Every second row, from %first on, of a tensor whose two outer dimensions are taken as one.
func.func @stitched_slice(%source: tensor<?x5x9xf32>, %first: index, %count: index) -> tensor<?x9xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.empty(%count) : tensor<?x9xf32>
  %r = scf.for %i = %c0 to %count step %c1 iter_args(%so_far = %rows) -> tensor<?x9xf32> {
    %position = affine.apply affine_map<(i)[first] -> (first + 2 * i)>(%i)[%first]
    %at:2 = affine.delinearize_index %position into (5) : index, index
    %row = tensor.extract_slice %source[%at#0, %at#1, 0] [1, 1, 9] [1, 1, 1] : tensor<?x5x9xf32> to tensor<9xf32>
    %next = tensor.insert_slice %row into %so_far[%i, 0] [1, 9] [1, 1] : tensor<9xf32> into tensor<?x9xf32>
    scf.yield %next : tensor<?x9xf32>
  }
  return %r : tensor<?x9xf32>
}
