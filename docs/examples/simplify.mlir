// Canonicalizes to a single addition of 7.
func.func @simplify(%x: i32) -> i32 {
  %true = arith.constant true
  %two = arith.constant 2 : i32
  %five = arith.constant 5 : i32
  %a = arith.addi %x, %two : i32
  %b = scf.if %true -> i32 {
    %sum = arith.addi %a, %five : i32
    scf.yield %sum : i32
  } else {
    scf.yield %x : i32
  }
  return %b : i32
}
