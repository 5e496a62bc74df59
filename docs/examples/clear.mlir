// MLIR 22 folds this to a constant that it cannot parse.
func.func @clear(%v: tensor<?xi8>) -> tensor<?xi8> {
  %none = arith.xori %v, %v : tensor<?xi8>
  return %none : tensor<?xi8>
}
