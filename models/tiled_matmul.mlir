// The same product in tiles of 4 rows and 3 columns. The last tiles may be partial.
func.func @matmul(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %m = tensor.dim %a, %c0 : tensor<?x?xf32>
  %k = tensor.dim %a, %c1 : tensor<?x?xf32>
  %n = tensor.dim %b, %c1 : tensor<?x?xf32>
  %r = scf.for %i = %c0 to %m step %c4 iter_args(%outer = %c) -> tensor<?x?xf32> {
    %row = scf.for %j = %c0 to %n step %c3 iter_args(%inner = %outer) -> tensor<?x?xf32> {
      %h = affine.min affine_map<(i)[m] -> (4, m - i)>(%i)[%m]
      %w = affine.min affine_map<(j)[n] -> (3, n - j)>(%j)[%n]
      %x = tensor.extract_slice %a[%i, 0] [%h, %k] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
      %y = tensor.extract_slice %b[0, %j] [%k, %w] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
      %z = tensor.extract_slice %inner[%i, %j] [%h, %w] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
      %t = linalg.matmul ins(%x, %y : tensor<?x?xf32>, tensor<?x?xf32>) outs(%z : tensor<?x?xf32>) -> tensor<?x?xf32>
      %u = tensor.insert_slice %t into %inner[%i, %j] [%h, %w] [1, 1] : tensor<?x?xf32> into tensor<?x?xf32>
      scf.yield %u : tensor<?x?xf32>
    }
    scf.yield %row : tensor<?x?xf32>
  }
  return %r : tensor<?x?xf32>
}
