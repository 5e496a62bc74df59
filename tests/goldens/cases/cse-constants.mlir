// RUN: --canonicalize
// EXTRA: --canonicalize=cse-constants=false
func.func private @use(i32)
func.func @f(%p: i1) {
  %a = arith.constant 7 : i32
  func.call @use(%a) : (i32) -> ()
  scf.if %p {
    %b = arith.constant 7 : i32
    func.call @use(%b) : (i32) -> ()
  }
  return
}
