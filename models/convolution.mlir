// A 3x3 convolution of stride 2 over a batch of images, with channels last.
func.func @convolution(%image: tensor<?x?x?x?xf32>, %filter: tensor<3x3x?x?xf32>, %out: tensor<?x?x?x?xf32>)
    -> tensor<?x?x?x?xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%image, %filter : tensor<?x?x?x?xf32>, tensor<3x3x?x?xf32>) outs(%out : tensor<?x?x?x?xf32>)
      -> tensor<?x?x?x?xf32>
  return %r : tensor<?x?x?x?xf32>
}
