// RUN: --canonicalize
// EXTRA: --canonicalize --show-steps
// EXTRA: --canonicalize --show-steps=diff
// EXTRA: --canonicalize=stop-after-step=1 --show-steps=ir
func.func @probe(%x: i32, %c: i1) -> (i32, i32, i32) {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %five = arith.constant 5 : i32
  %a = arith.addi %x, %two : i32
  %b = arith.addi %a, %five : i32
  %same = arith.addi %x, %zero : i32
  %unused = arith.muli %x, %x : i32
  %s = scf.if %c -> i32 { scf.yield %x : i32 } else { scf.yield %two : i32 }
  cf.br ^tail
^tail:
  return %b, %same, %s : i32, i32, i32
}
