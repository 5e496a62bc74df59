// RUN: --canonicalize
// Both rewrites come from patterns of a dialect as a whole, not of one op.
func.func @f(%a: tensor<4xf32>, %m: memref<0xf32>, %v: f32) -> tensor<?xf32> {
  linalg.fill ins(%v : f32) outs(%m : memref<0xf32>)
  %cast = tensor.cast %a : tensor<4xf32> to tensor<?xf32>
  %r = linalg.exp ins(%cast : tensor<?xf32>) outs(%cast : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
