// RUN: --canonicalize=max-iterations=1
// EXTRA: --canonicalize=fold=false
func.func @d(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %p = arith.muli %one, %x : i32
  return %p : i32
}
