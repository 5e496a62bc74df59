// RUN: --canonicalize
// RUN: --canonicalize=max-iterations=1
// RUN: --canonicalize=max-iterations=0
func.func private @g()
func.func @f() -> i1 {
%t = arith.constant true
%f = arith.constant false
cf.br ^j0(%t : i1)
^j0(%c0: i1):
cf.cond_br %c0, ^y0, ^n0
^y0:
func.call @g() : () -> ()
cf.br ^j1(%t : i1)
^n0:
func.call @g() : () -> ()
cf.br ^j1(%f : i1)
^j1(%c1: i1):
cf.cond_br %c1, ^y1, ^n1
^y1:
func.call @g() : () -> ()
cf.br ^j2(%t : i1)
^n1:
func.call @g() : () -> ()
cf.br ^j2(%f : i1)
^j2(%c2: i1):
cf.cond_br %c2, ^y2, ^n2
^y2:
func.call @g() : () -> ()
cf.br ^j3(%t : i1)
^n2:
func.call @g() : () -> ()
cf.br ^j3(%f : i1)
^j3(%r: i1):
return %r : i1
}
