"""Small inputs that several tests use."""

ADD_ZERO = b"""func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %x, %zero : i32
  return %sum : i32
}
"""

ADD_ZERO_CANONICAL = b"""module {
  func.func @f(%arg0: i32) -> i32 {
    return %arg0 : i32
  }
}

"""

# The add folds to its own result, again and again.
ENDLESS = b"""%zero = arith.constant 0 : i8
%acc = arith.addi %acc, %zero : i8
"""
