// RUN: --canonicalize
// RUN: -canonicalize -mlir-print-debuginfo
// RUN: --canonicalize --mlir-print-local-scope
// RUN: --canonicalize --mlir-print-op-generic
// RUN: --canonicalize --mlir-elide-elementsattrs-if-larger=2
// RUN: --canonicalize --mlir-elide-resource-strings-if-larger 4
// RUN: --mlir-disable-threading
func.func @f(%i: index) -> (index, tensor<3xi8>, tensor<1xi32>) {
  %dead = arith.constant 0 : i8
  %j = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
  %t = arith.constant dense<[1, 2, 3]> : tensor<3xi8>
  %w = arith.constant dense_resource<weights> : tensor<1xi32>
  return %j, %t, %w : index, tensor<3xi8>, tensor<1xi32>
}
{-#
  dialect_resources: {builtin: {weights: "0x0400000001000000"}},
  external_resources: {elsewhere: {kept: "as it is"}}
#-}
