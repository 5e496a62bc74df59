// RUN: lamp-opt %s --lamp-count | FileCheck %s
// RUN: lamp-opt %s --pass-pipeline='builtin.module(func.func(cse),lamp-count)' | FileCheck %s --check-prefix=CSE

// CHECK: lamp.count = 2
// CSE: lamp.count = 1
func.func @twice(%light: i8) -> (i8, i8) {
  %a = "lamp.flip"(%light) : (i8) -> i8
  %b = "lamp.flip"(%light) : (i8) -> i8
  return %a, %b : i8, i8
}
