// The loop runs for -90 and for 10, so this gives 2 more than %start.
func.func @count(%start: i32) -> i32 {
  %from = arith.constant -90 : i8
  %to = arith.constant 90 : i8
  %step = arith.constant 100 : i8
  %one = arith.constant 1 : i32
  %total = scf.for %i = %from to %to step %step iter_args(%sum = %start) -> i32 : i8 {
    %next = arith.addi %sum, %one : i32
    scf.yield %next : i32
  }
  return %total : i32
}
