// @main prints 0 1 1 2 2 3. After canonicalization by MLIR 22 it does not.
func.func @main() {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %sentinel = arith.constant 999 : i32
  %r:2 = scf.while (%i = %zero) : (i32) -> (i32, i32) {
    %go = arith.cmpi slt, %i, %three : i32
    %v = scf.if %go -> i32 {
      vector.print %i : i32
      %n = arith.addi %i, %one : i32
      scf.yield %n : i32
    } else {
      scf.yield %sentinel : i32
    }
    scf.condition(%go) %v, %v : i32, i32
  } do {
  ^bb0(%p: i32, %q: i32):
    vector.print %q : i32
    scf.yield %p : i32
  }
  return
}
