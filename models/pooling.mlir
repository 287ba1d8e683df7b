// The maximum of each 2x2 block. Only the shape of the window is used, so it is never read.
func.func @pooling(%image: tensor<1x?x?x16xf32>, %out: tensor<1x?x?x16xf32>) -> tensor<1x?x?x16xf32> {
  %window = tensor.empty() : tensor<2x2xf32>
  %r = linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%image, %window : tensor<1x?x?x16xf32>, tensor<2x2xf32>) outs(%out : tensor<1x?x?x16xf32>)
      -> tensor<1x?x?x16xf32>
  return %r : tensor<1x?x?x16xf32>
}
