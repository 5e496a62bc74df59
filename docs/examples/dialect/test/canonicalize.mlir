// RUN: lamp-opt %s --canonicalize --split-input-file | FileCheck %s

// CHECK-LABEL: @two_flips
// CHECK-NEXT: return %arg0
func.func @two_flips(%light: i8) -> i8 {
  %a = "lamp.flip"(%light) : (i8) -> i8
  %b = "lamp.flip"(%a) : (i8) -> i8
  return %b : i8
}

// -----

// CHECK-LABEL: @dims_through_a_wire
// CHECK-NEXT: %[[DIM:.*]] = "lamp.dim"(%arg0) {by = 5 : i64}
// CHECK-NEXT: return %[[DIM]]
func.func @dims_through_a_wire(%light: i8) -> i8 {
  %a = "lamp.dim"(%light) {by = 2} : (i8) -> i8
  %b = "lamp.wire"(%a) : (i8) -> i8
  %c = "lamp.dim"(%b) {by = 3} : (i8) -> i8
  return %c : i8
}
