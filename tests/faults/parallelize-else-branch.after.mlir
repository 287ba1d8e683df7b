#set = affine_set<(d0) : (d0 == 0)>
module {
  func.func @f(%arg0: memref<index>) {
    affine.parallel (%arg1) = (0) to (3) {
      affine.if #set(%arg1) {
      } else {
        affine.store %arg1, %arg0[] : memref<index>
      }
    }
    return
  }
}
