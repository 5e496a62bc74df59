func.func @evening(%noon: i8) -> i8 {
  %a = "lamp.dim"(%noon) {by = 2} : (i8) -> i8
  %b = "lamp.flip"(%a) : (i8) -> i8
  %c = "lamp.wire"(%b) : (i8) -> i8
  %d = "lamp.flip"(%c) : (i8) -> i8
  %e = "lamp.dim"(%d) {by = 3} : (i8) -> i8
  return %e : i8
}
