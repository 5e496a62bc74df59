// RUN: --split-input-file --transform-interpreter --verify-diagnostics
// An op with regions is refused, unless only its destination gets a buffer.

func.func @negate(%in: tensor<6xf32>, %out: tensor<6xf32>) -> tensor<6xf32> {
  // expected-note@below {{target payload op}}
  %negated = linalg.map ins(%in : tensor<6xf32>) outs(%out : tensor<6xf32>) (%x: f32, %old: f32) {
    %y = arith.negf %x : f32
    linalg.yield %y : f32
  }
  return %negated : tensor<6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops0 = transform.structured.match ops{["linalg.map"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error@below {{failed to bufferize operation}}
    %buffer0, %new0 = transform.structured.bufferize_to_allocation %ops0 : !transform.any_op
    transform.yield
  }
}

// -----

func.func @negate(%in: tensor<6xf32>, %out: tensor<6xf32>) -> tensor<6xf32> {
  %negated = linalg.map ins(%in : tensor<6xf32>) outs(%out : tensor<6xf32>) (%x: f32, %old: f32) {
    %y = arith.negf %x : f32
    linalg.yield %y : f32
  }
  return %negated : tensor<6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops0 = transform.structured.match ops{["linalg.map"]} in %root : (!transform.any_op) -> !transform.any_op
    %buffer0, %new0 = transform.structured.bufferize_to_allocation %ops0 {bufferize_destination_only} : !transform.any_op
    transform.yield
  }
}
