// out += softmax(query * transpose(key)) * val, for one head of width 64. No dependence crosses a row.
#each = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
func.func @attention(%query: tensor<?x64xf32>, %key: tensor<?x64xf32>, %val: tensor<?x64xf32>, %out: tensor<?x64xf32>)
    -> tensor<?x64xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %query, %c0 : tensor<?x64xf32>
  %columns = tensor.dim %key, %c0 : tensor<?x64xf32>
  %score = tensor.empty(%rows, %columns) : tensor<?x?xf32>
  %score0 = linalg.fill ins(%zero : f32) outs(%score : tensor<?x?xf32>) -> tensor<?x?xf32>
  %score1 = linalg.matmul
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%query, %key : tensor<?x64xf32>, tensor<?x64xf32>) outs(%score0 : tensor<?x?xf32>) -> tensor<?x?xf32>
  %share = tensor.empty(%rows, %columns) : tensor<?x?xf32>
  %lowest = arith.constant 0xFF800000 : f32
  %peak = tensor.empty(%rows) : tensor<?xf32>
  %peak0 = linalg.fill ins(%lowest : f32) outs(%peak : tensor<?xf32>) -> tensor<?xf32>
  %peak1 = linalg.reduce { arith.maximumf } ins(%score1 : tensor<?x?xf32>) outs(%peak0 : tensor<?xf32>) dimensions = [1]
  %powers = linalg.generic {indexing_maps = [#each, #row, #each], iterator_types = ["parallel", "parallel"]}
      ins(%score1, %peak1 : tensor<?x?xf32>, tensor<?xf32>) outs(%share : tensor<?x?xf32>) {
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
  %r = linalg.matmul ins(%weights, %val : tensor<?x?xf32>, tensor<?x64xf32>) outs(%out : tensor<?x64xf32>)
      -> tensor<?x64xf32>
  return %r : tensor<?x64xf32>
}
