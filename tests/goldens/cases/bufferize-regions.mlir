// RUN: --split-input-file --transform-interpreter --verify-diagnostics
// Ops whose regions work on tensors need bufferize_destination_only, and only their destination gets a buffer.

func.func @tiles(%out: tensor<8xf32>, %tile: tensor<2xf32>) -> tensor<8xf32> {
  %tiled = scf.forall (%i) = (0) to (8) step (2) shared_outs(%shared = %out) -> tensor<8xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %shared[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
    }
  }
  return %tiled : tensor<8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops0 = transform.structured.match ops{["scf.forall"]} in %root : (!transform.any_op) -> !transform.any_op
    %buffer0, %new0 = transform.structured.bufferize_to_allocation %ops0 {bufferize_destination_only} : !transform.any_op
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

// -----

func.func @scalar(%x: f32) -> f32 {
  // expected-note@below {{target payload op}}
  %y = arith.negf %x : f32
  return %y : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops0 = transform.structured.match ops{["arith.negf"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error@below {{failed to bufferize operation}}
    %buffer0, %new0 = transform.structured.bufferize_to_allocation %ops0 : !transform.any_op
    transform.yield
  }
}

// -----

func.func @tiles(%out: tensor<8xf32>, %tile: tensor<2xf32>) -> tensor<8xf32> {
  %tiled = scf.forall (%i) = (0) to (8) step (2) shared_outs(%shared = %out) -> tensor<8xf32> {
    scf.forall.in_parallel {
      // expected-error@below {{may only insert into an output block argument}}
      tensor.parallel_insert_slice %tile into %shared[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
    }
  }
  return %tiled : tensor<8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops0 = transform.structured.match ops{["scf.forall"]} in %root : (!transform.any_op) -> !transform.any_op
    %buffer0, %new0 = transform.structured.bufferize_to_allocation %ops0 : !transform.any_op
    transform.yield
  }
}
