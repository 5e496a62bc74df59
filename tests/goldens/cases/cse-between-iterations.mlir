// RUN: --canonicalize
// EXTRA: --canonicalize=cse-between-iterations
func.func @d(%a: i32, %b: i32) -> i32 {
  %p = arith.muli %a, %b : i32
  %q = arith.muli %a, %b : i32
  %d = arith.subi %p, %q : i32
  return %d : i32
}
