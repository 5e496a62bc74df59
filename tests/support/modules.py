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
SELF_FEEDING = b"""%zero = arith.constant 0 : i8
%acc = arith.addi %acc, %zero : i8
"""

# Its fold builds a constant of dynamic shape.
DYNAMIC_XOR = b"""func.func @clear(%v: tensor<?xi8>) -> tensor<?xi8> {
  %none = arith.xori %v, %v : tensor<?xi8>
  return %none : tensor<?xi8>
}
"""

# The pattern for (a - b) - a cannot build its zero, and aborts.
UNRANKED_SUB = b"""func.func @negate(%a: tensor<*xi16>, %b: tensor<*xi16>) -> tensor<*xi16> {
  %less = arith.subi %a, %b : tensor<*xi16>
  %minus = arith.subi %less, %a : tensor<*xi16>
  return %minus : tensor<*xi16>
}
"""


def faulty(name: str, attributes: str = "") -> bytes:
    """An op of core/testing/faulty_dialect.h, which FAULTY_CANOND knows."""
    return f'"faulty.{name}"() {{{attributes}}} : () -> ()\n'.encode()


def add_chain(length: int) -> bytes:
    """Additions of a constant, which all merge into one."""
    adds = "".join(f"  %v{i + 1} = arith.addi %v{i}, %k : i64\n" for i in range(length))
    head = "func.func @f(%v0: i64) -> i64 {\n  %k = arith.constant 3 : i64\n"
    return f"{head}{adds}  return %v{length} : i64\n}}\n".encode()


def equal_constants(count: int) -> bytes:
    """Constants that are each used once, and all merge into the first."""
    pair = "  %c{0} = arith.constant 7 : i32\n  func.call @use(%c{0}) : (i32) -> ()\n"
    body = "".join(pair.format(i) for i in range(count))
    return f"func.func private @use(i32)\nfunc.func @f() {{\n{body}  return\n}}\n".encode()
