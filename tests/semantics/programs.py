"""Turns snippets into programs, and runs those with mlir-runner and with the checker's interpreter."""

import itertools
import math
import random
import re
import struct
import subprocess
from collections.abc import Sequence

from tests.semantics.snippets import Snippet
from tests.support.programs import BIN, mlir_opt, run

LOWERING = (
    "builtin.module(func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-tensor,"
    "tosa-to-arith{include-apply-rescale},lower-vector-mask,lower-vector-multi-reduction),"
    "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map},"
    "func.func(convert-linalg-to-loops,scf-forall-to-for,convert-complex-to-standard),"
    "convert-vector-to-scf{full-unroll},expand-strided-metadata,lower-affine,"
    "convert-math-to-funcs,convert-math-to-llvm,convert-math-to-libm,convert-scf-to-cf,"
    "convert-vector-to-llvm{vector-contract-lowering=outerproduct},convert-arith-to-llvm,"
    "convert-to-llvm,reconcile-unrealized-casts)"
)
RUNTIME = "/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so"
FLOATS = {"f32": ("f", "I", "i32"), "f64": ("d", "Q", "i64")}


def split_type(kind: str) -> tuple[list[int], str]:
    """Returns the shape and the element type."""
    *sizes, element = re.sub(r"\w+<(.*)>", r"\1", kind).replace("index", "INDEX").split("x")
    return [int(size) for size in sizes], element.lower()


def random_element(kind: str, dice: random.Random) -> str:
    if kind == "index":
        return str(dice.randrange(4))
    if kind in FLOATS:
        value = dice.choice(
            [
                0.0,
                -0.0,
                math.inf,
                -math.inf,
                math.nan,
                2.5,
                -3.5,
                dice.uniform(-1, 1),
                *(dice.uniform(-9, 9) for _ in range(6)),
            ]
        )
        real, bits, _ = FLOATS[kind]
        return hex(struct.unpack(bits, struct.pack(real, value))[0])
    if kind == "i1":
        return dice.choice(["true", "false"])
    end = 1 << (int(kind[1:]) - 1)
    return str(
        dice.choice([0, 1, -1, -end, end - 1, dice.randrange(-end, end), *(dice.randrange(-4, 8) for _ in range(6))])
    )


def random_constant(kind: str, dice: random.Random) -> str:
    shape, element = split_type(kind)

    def nested(sizes: list[int]) -> str:
        return (
            "[" + ", ".join(nested(sizes[1:]) for _ in range(sizes[0])) + "]"
            if sizes
            else random_element(element, dice)
        )

    return f"dense<{nested(shape)}> : {kind}" if shape else nested([]) + ("" if kind == "i1" else f" : {kind}")


def function(snippet: Snippet, name: str) -> str:
    """It prints each element of the result as a number of 64 bits."""
    shape, element = split_type(snippet.result)
    lines = [f"%c{number} = arith.constant {number} : index" for number in range(5)] + [snippet.body]
    for number, index in enumerate(itertools.product(*map(range, shape))):
        value, kind = f"%element{number}" if shape else "%r", element
        if snippet.result.startswith("vector"):
            lines.append(f"{value} = vector.extract %r{list(index)} : {element} from {snippet.result}")
        elif shape:
            lines.append(f"{value} = tensor.extract %r[{', '.join(f'%c{at}' for at in index)}] : {snippet.result}")
        if element in FLOATS:
            kind = FLOATS[element][2]
            lines.append(f"%bits{number} = arith.bitcast {value} : {element} to {kind}")
            value = f"%bits{number}"
        if kind != "i64":
            lines.append(
                f"%wide{number} = arith.{'index_cast' if kind == 'index' else 'extui'} {value} : {kind} to i64"
            )
            value = f"%wide{number}"
        lines.append(f"vector.print {value} : i64")
    arguments = ", ".join(f"%{letter}: {kind}" for letter, kind in zip("abcd", snippet.arguments))
    return f"func.func @{name}({arguments}) {{\n" + "\n".join(lines) + "\nreturn\n}\n"


def random_call(snippet: Snippet, name: str, dice: random.Random) -> str:
    """The callee gets its numbers at run time, so no folder sees them."""
    unique = f"%v{dice.getrandbits(64)}_"
    lines = [
        f"{unique}{number} = arith.constant {random_constant(kind, dice)}\n"
        for number, kind in enumerate(snippet.arguments)
    ]
    operands = ", ".join(f"{unique}{number}" for number in range(len(lines)))
    return "".join(lines) + f"func.call @{name}({operands}) : ({', '.join(snippet.arguments)}) -> ()\n"


def program(functions: str, calls: Sequence[str]) -> bytes:
    return f"{functions}func.func @main() {{\n{''.join(calls)}return\n}}\n".encode()


def interpret(text: bytes) -> list[list[str]]:
    """Returns the words for each call."""
    result = run(BIN / "tests/semantics/interpret", stdin=text)
    if result.returncode != 0:
        raise RuntimeError(result.stderr.decode())
    return [line.split() for line in result.stdout.decode().splitlines()]


def execute(text: bytes, timeout: float = 120) -> list[str] | None:
    """Returns the numbers that the compiled program prints, or None if it crashes or hangs."""
    lowered = mlir_opt(f"--pass-pipeline={LOWERING}", stdin=text)
    if lowered.returncode != 0:
        raise RuntimeError(lowered.stderr.decode())
    try:
        result = run(
            "mlir-runner-22",
            "--entry-point-result=void",
            f"--shared-libs={RUNTIME}",
            stdin=lowered.stdout,
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        return None
    if result.returncode > 0:
        raise RuntimeError(result.stderr.decode())
    return result.stdout.decode().split() if result.returncode == 0 else None


def agree(snippet: Snippet, interpreted: str, executed: str) -> bool:
    element = split_type(snippet.result)[1]
    if interpreted in ("poison", executed) or element not in FLOATS:
        return interpreted in ("poison", executed)
    real, bits, _ = FLOATS[element]
    a, b = (struct.unpack(real, struct.pack(bits, int(each) % 2**64))[0] for each in (interpreted, executed))
    is_exact = not re.search(r"math\.|complex\.|tosa\.", snippet.body)
    return (math.isnan(a) and math.isnan(b)) or (not is_exact and math.isclose(a, b, rel_tol=1e-4, abs_tol=1e-5))
