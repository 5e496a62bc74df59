"""Small inputs that several tests use."""

import random
import re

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

CALLED_LOOP = b"""func.func private @add(%x: f32) -> f32 {
  %y = arith.addf %x, %x : f32
  return %y : f32
}
func.func @fill(%m: memref<8xf32>, %x: f32) {
  affine.for %i = 0 to 8 {
    %y = func.call @add(%x) : (f32) -> f32
    affine.store %y, %m[%i] : memref<8xf32>
  }
  return
}
"""

TOSA_MODEL = b"""func.func @gate(%x: tensor<1x4x8xf32>, %w: tensor<1x8x2xf32>, %b: tensor<1x4x2xf32>) -> tensor<8xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %product = tosa.matmul %x, %w, %zero, %zero
    : (tensor<1x4x8xf32>, tensor<1x8x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x2xf32>
  %biased = tosa.add %product, %b : (tensor<1x4x2xf32>, tensor<1x4x2xf32>) -> tensor<1x4x2xf32>
  %size = tosa.abs %biased : (tensor<1x4x2xf32>) -> tensor<1x4x2xf32>
  %shape = tosa.const_shape {values = dense<8> : tensor<1xindex>} : () -> !tosa.shape<1>
  %flat = tosa.reshape %size, %shape : (tensor<1x4x2xf32>, !tosa.shape<1>) -> tensor<8xf32>
  return %flat : tensor<8xf32>
}
"""


def faulty(name: str, attributes: str = "") -> bytes:
    """An op of core/testing/faulty_dialect.h, which FAULTY_CANOND knows."""
    return f'"faulty.{name}"() {{{attributes}}} : () -> ()\n'.encode()


def waits(count: int) -> dict[str, bytes]:
    """The files of a batch that gets on only as far as tests/support/waiting.py lets it."""
    return {f"in/{i}.mlir": faulty("wait", f"number = {i}") for i in range(count)}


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


def buried(module: bytes, ops: int) -> bytes:
    """Adds about `ops` ops: a quarter to the first function, and the rest in functions around it."""
    lines = ["%filler0 = func.call @private_source() : () -> i32"]
    for index in range(ops // 4):
        op = ("addi", "muli", "xori")[index % 3]
        lines.append(f"%filler{index + 1} = arith.{op} %filler{index}, %filler{max(index - 1, 0)} : i32")
    lines.append(f"func.call @private_sink(%filler{ops // 4}) : (i32) -> ()")
    filler = "\n".join(lines).encode()
    module, found = re.subn(rb"^( *func\.func .*\{\n)", lambda line: line[0] + filler + b"\n", module, 1, re.MULTILINE)
    others = many_functions((ops - found * ops // 4) // 100, 100).replace(b"@f", b"@private_function")
    declarations = b"func.func private @private_source() -> i32\nfunc.func private @private_sink(i32)\n"
    middle = others.index(b"func.func", len(others) // 2)
    return declarations + others[:middle] + module + others[middle:]


def many_functions(count: int, size: int) -> bytes:
    """Functions of `size` random integer ops, loads and stores each, with locations."""
    dice = random.Random(count)
    lines = []
    for function in range(count):
        lines.append(f"func.func @f{function}(%a: i32, %b: i32, %cells: memref<?xi32>, %at: index) -> i32 {{")
        recent = ["%a", "%b"]
        for index in range(size):
            left, right = dice.choices(recent, k=2)
            choices = {
                f"%v{index} = arith.constant {dice.choice((0, 1, 1, 2, 3, 4, 8, dice.randrange(100)))} : i32": 25,
                f"%v{index} = arith.{dice.choice('addi addi muli subi xori ori'.split())} {left}, {right} : i32": 60,
                f"%v{index} = memref.load %cells[%at] : memref<?xi32>": 8,
                f"memref.store {recent[-1]}, %cells[%at] : memref<?xi32>": 7,
            }
            (op,) = dice.choices(list(choices), list(choices.values()))
            lines.append(f'  {op} loc("f{function}.py":{index + 1}:1)')
            if op.startswith("%"):
                recent = [*recent[-5:], f"%v{index}"]
        lines.append(f"  return {recent[-1]} : i32\n}}")
    return "\n".join([*lines, ""]).encode()
