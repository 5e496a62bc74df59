// RUN: --split-input-file --transform-interpreter
// RUN: --split-input-file --transform-interpreter --canonicalize
// memory_space, each alloc_op and memcpy_op, and emit_dealloc.

func.func @poke(%t: tensor<6xf32>, %x: f32, %at: index) -> tensor<6xf32> {
  %poked = tensor.insert %x into %t[%at] : tensor<6xf32>
  return %poked : tensor<6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops0 = transform.structured.match ops{["tensor.insert"]} in %root : (!transform.any_op) -> !transform.any_op
    %buffer0, %new0 = transform.structured.bufferize_to_allocation %ops0 {memory_space = 4} : !transform.any_op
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
    %buffer0, %new0 = transform.structured.bufferize_to_allocation %ops0 {alloc_op = "memref.alloc", memcpy_op = "bufferization.materialize_in_destination"} : !transform.any_op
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
    %buffer0, %new0 = transform.structured.bufferize_to_allocation %ops0 {alloc_op = "memref.alloca", memcpy_op = "memref.copy"} : !transform.any_op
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
    %buffer0, %new0 = transform.structured.bufferize_to_allocation %ops0 {memcpy_op = "linalg.copy"} : !transform.any_op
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
    %buffer0, %new0 = transform.structured.bufferize_to_allocation %ops0 {emit_dealloc} : !transform.any_op
    transform.yield
  }
}
