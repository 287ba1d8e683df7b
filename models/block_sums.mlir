// The sum of each matrix in a batch: two float reductions, of which only the outer can be split freely.
func.func @block_sums(%x: tensor<?x?x?xf32>, %sums: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.reduce { arith.addf } ins(%x : tensor<?x?x?xf32>) outs(%sums : tensor<?xf32>) dimensions = [1, 2]
  return %r : tensor<?xf32>
}
