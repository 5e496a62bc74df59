// RUN: lamp-opt %s --split-input-file --verify-diagnostics

func.func @no_amount(%light: i8) -> i8 {
  // expected-error @below {{needs 'by'}}
  %a = "lamp.dim"(%light) : (i8) -> i8
  return %a : i8
}

// -----

// This compiler has not registered arith, so its server does not know it either.
func.func @foreign() -> i8 {
  // expected-error @+2 {{Dialect `arith' not found}}
  // expected-note @+1 {{Available dialects}}
  %a = arith.constant 1 : i8
  return %a : i8
}
