// RUN: --canonicalize
// RUN: --canonicalize='disable-patterns={{mlir::ComposeReassociativeReshapeOps<mlir::tensor::CollapseShapeOp, mlir::ReshapeOpKind::kCollapse>}}'
// EXTRA: --canonicalize=disable-patterns=AddIAddConstant
// EXTRA: --canonicalize=disable-patterns=canonicalize@cf.br
// EXTRA: --canonicalize=disable-patterns=op:arith.addi,dialect:tensor
// EXTRA: --canonicalize=disable-patterns=fold:arith.subi
// EXTRA: --canonicalize=disable-patterns=AddIAddConstnat
func.func @f(%x: i32, %t: tensor<2x3x4xf32>) -> (i32, i32, tensor<24xf32>) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %a = arith.addi %x, %one : i32
  %b = arith.addi %a, %one : i32
  %same = arith.subi %x, %zero : i32
  %u = tensor.collapse_shape %t [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
  %v = tensor.collapse_shape %u [[0, 1]] : tensor<6x4xf32> into tensor<24xf32>
  cf.br ^tail
^tail:
  return %b, %same, %v : i32, i32, tensor<24xf32>
}
