// RUN: --split-input-file --transform-interpreter
// RUN: --split-input-file --transform-interpreter --canonicalize
// Each kind of op that can be given a buffer. None is freed.

func.func @frame(%row: tensor<?xi32>, %edge: i32) -> tensor<?xi32> {
  %framed = tensor.pad %row low[1] high[1] {
  ^bb0(%at: index):
    tensor.yield %edge : i32
  } : tensor<?xi32> to tensor<?xi32>
  return %framed : tensor<?xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops0 = transform.structured.match ops{["tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    %buffer0, %new0 = transform.structured.bufferize_to_allocation %ops0 : !transform.any_op
    transform.yield
  }
}

// -----

func.func @masked(%t: tensor<?xf32>, %v: vector<4xf32>, %at: index, %lanes: vector<4xi1>) -> tensor<?xf32> {
  %written = vector.mask %lanes {
    vector.transfer_write %v, %t[%at] : vector<4xf32>, tensor<?xf32>
  } : vector<4xi1> -> tensor<?xf32>
  return %written : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops0 = transform.structured.match ops{["vector.mask"]} in %root : (!transform.any_op) -> !transform.any_op
    %buffer0, %new0 = transform.structured.bufferize_to_allocation %ops0 : !transform.any_op
    transform.yield
  }
}

// -----

func.func @scratch(%size: index) -> tensor<?x2xi8> {
  %t = bufferization.alloc_tensor(%size) : tensor<?x2xi8>
  return %t : tensor<?x2xi8>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops0 = transform.structured.match ops{["bufferization.alloc_tensor"]} in %root : (!transform.any_op) -> !transform.any_op
    %buffer0, %new0 = transform.structured.bufferize_to_allocation %ops0 : !transform.any_op
    transform.yield
  }
}

// -----

func.func @poke(%t: tensor<6xf32>, %x: f32, %at: index) -> tensor<6xf32> {
  %poked = tensor.insert %x into %t[%at] : tensor<6xf32>
  return %poked : tensor<6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops0 = transform.structured.match ops{["tensor.insert"]} in %root : (!transform.any_op) -> !transform.any_op
    %buffer0, %new0 = transform.structured.bufferize_to_allocation %ops0 : !transform.any_op
    transform.yield
  }
}
