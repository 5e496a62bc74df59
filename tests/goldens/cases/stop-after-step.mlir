// RUN: --canonicalize
// EXTRA: --canonicalize=stop-after-step=0
// EXTRA: --canonicalize=stop-after-step=1
// EXTRA: --canonicalize=stop-after-step=2
func.func @f(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %a = arith.addi %x, %one : i32
  %b = arith.addi %a, %one : i32
  %c = arith.addi %b, %one : i32
  %d = arith.addi %c, %one : i32
  return %d : i32
}
