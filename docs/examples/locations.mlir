// Merges, folds, hoists and rewrites, on ops with named locations.
func.func private @use(i32)
func.func @dedup() -> (i32, i32) {
  %a = arith.constant 9 : i32 loc("first")
  %b = arith.constant 9 : i32 loc("second")
  return %a, %b : i32, i32
}
func.func @fold() -> i32 {
  %a = arith.constant 2 : i32 loc("lhs")
  %b = arith.constant 3 : i32 loc("rhs")
  %c = arith.muli %a, %b : i32 loc("mul")
  return %c : i32
}
func.func @fold_onto_existing() -> (i32, i32) {
  %six = arith.constant 6 : i32 loc("six")
  %a = arith.constant 3 : i32 loc("three")
  %c = arith.addi %a, %a : i32 loc("add")
  return %six, %c : i32, i32
}
func.func @hoist(%p: i1, %x: i32) {
  func.call @use(%x) : (i32) -> ()
  %k = arith.constant 1 : i32 loc("same_block")
  func.call @use(%k) : (i32) -> ()
  scf.if %p {
    %n = arith.constant 2 : i32 loc("nested")
    func.call @use(%n) : (i32) -> ()
  }
  return
}
func.func @drr(%x: i32) -> i32 {
  %a = arith.constant 2 : i32 loc("k2")
  %b = arith.constant 3 : i32 loc("k3")
  %s = arith.addi %x, %a : i32 loc("inner")
  %t = arith.addi %s, %b : i32 loc("outer")
  return %t : i32
}
func.func @cpp(%u: tensor<2x3x4xf32>) -> tensor<24xf32> {
  %a = tensor.collapse_shape %u [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32> loc("inner")
  %b = tensor.collapse_shape %a [[0, 1]] : tensor<6x4xf32> into tensor<24xf32> loc("outer")
  return %b : tensor<24xf32>
}
func.func @merge(%p: i1, %x: i32) {
  cf.cond_br %p, ^l, ^r
^l:
  func.call @use(%x) : (i32) -> () loc("left")
  return
^r:
  func.call @use(%x) : (i32) -> () loc("right")
  return
}
