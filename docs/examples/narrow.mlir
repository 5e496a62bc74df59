// The default SPIR-V target has no 8-bit integers.
func.func @square(%x: i8) -> i8 {
  %y = arith.muli %x, %x : i8
  return %y : i8
}
