// exp(x - max) / sum, along each row.
#each = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
func.func @softmax(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %lowest = arith.constant 0xFF800000 : f32
  %peak = tensor.empty(%rows) : tensor<?xf32>
  %peak0 = linalg.fill ins(%lowest : f32) outs(%peak : tensor<?xf32>) -> tensor<?xf32>
  %peak1 = linalg.reduce { arith.maximumf } ins(%x : tensor<?x?xf32>) outs(%peak0 : tensor<?xf32>) dimensions = [1]
  %powers = linalg.generic {indexing_maps = [#each, #row, #each], iterator_types = ["parallel", "parallel"]}
      ins(%x, %peak1 : tensor<?x?xf32>, tensor<?xf32>) outs(%y : tensor<?x?xf32>) {
  ^bb0(%value: f32, %most: f32, %unused: f32):
    %shifted = arith.subf %value, %most : f32
    %power = math.exp %shifted : f32
    linalg.yield %power : f32
  } -> tensor<?x?xf32>
  %total = tensor.empty(%rows) : tensor<?xf32>
  %total0 = linalg.fill ins(%zero : f32) outs(%total : tensor<?xf32>) -> tensor<?xf32>
  %total1 = linalg.reduce { arith.addf } ins(%powers : tensor<?x?xf32>) outs(%total0 : tensor<?xf32>) dimensions = [1]
  %weights = linalg.generic {indexing_maps = [#row, #each], iterator_types = ["parallel", "parallel"]}
      ins(%total1 : tensor<?xf32>) outs(%powers : tensor<?x?xf32>) {
  ^bb0(%sum: f32, %power: f32):
    %weight = arith.divf %power, %sum : f32
    linalg.yield %weight : f32
  } -> tensor<?x?xf32>
  return %weights : tensor<?x?xf32>
}
