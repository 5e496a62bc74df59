// RUN: --canonicalize --allow-unregistered-dialect
// EXTRA: --canonicalize --allow-unregistered-dialect --show-steps=diff
// Diffs print affine maps, successors, attributes and unknown ops.
func.func @f(%m: memref<?x?xf32>, %i: index, %n: index, %p: i1) {
  %j = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
  %v = affine.load %m[%j, symbol(%n) floordiv 2] {note = "kept"} : memref<?x?xf32>
  "my.use"(%v) {kind = 1 : i8} : (f32) -> ()
  cf.br ^loop(%i : index)
^loop(%unused: index):
  cf.cond_br %p, ^loop(%n : index), ^exit
^exit:
  return
}
