// RUN: --canonicalize=region-simplify=disabled
// RUN: --canonicalize=region-simplify=normal
// RUN: --canonicalize=region-simplify=aggressive
func.func private @use(i32)
func.func @f(%p: i1, %x: i32) {
  cf.cond_br %p, ^left(%x : i32), ^right
^left(%unused: i32):
  func.call @use(%x) : (i32) -> ()
  return
^right:
  func.call @use(%x) : (i32) -> ()
  return
^unreachable:
  return
}
