// RUN: --canonicalize
// RUN: --canonicalize --allow-unregistered-dialect
func.func @f(%x: i32) {
  "my.region"() ({
    %zero = arith.constant 0 : i32
    %same = arith.addi %x, %zero : i32
    "my.use"(%same, %zero) {kind = #my.kind<1>} : (i32, i32) -> ()
  }) : () -> ()
  "test.op"(%x) : (i32) -> ()
  return
}
