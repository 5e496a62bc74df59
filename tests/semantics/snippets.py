"""Small programs that use the ops for which the checker has semantics.

Each computes %r from its arguments %a, %b, %c and %d. The constants %c0 to %c4 are indices.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Snippet:
    arguments: tuple[str, ...]
    result: str
    body: str


def same(kind: str, count: int, ops: str, flags: str = "") -> Iterator[Snippet]:
    """For ops whose operands and result have one type."""
    operands = ", ".join(["%a", "%b", "%c"][:count])
    return (Snippet((kind,) * count, kind, f"%r = {op} {operands} {flags} : {kind}") for op in ops.split())


def generic(op: str, arguments: tuple[str, ...], result: str, attributes: str = "") -> Snippet:
    operands = ", ".join(["%a", "%b", "%c"][: len(arguments)])
    return Snippet(arguments, result, f'%r = "{op}"({operands}) {attributes} : ({", ".join(arguments)}) -> {result}')


def named(dialect: str, names: str) -> str:
    return " ".join(f"{dialect}.{name}" for name in names.split())


def parse(text: str) -> Iterator[Snippet]:
    """Each paragraph has a line "ARGUMENT; ... -> RESULT", and then its body."""
    for paragraph in text.strip().split("\n\n"):
        signature, _, body = paragraph.partition("\n")
        arguments, _, result = signature.rpartition(" -> ")
        yield Snippet(tuple(arguments.split("; ")), result, body)


def integers() -> Iterator[Snippet]:
    for kind in "i8", "i64":
        yield from same(
            kind,
            2,
            named(
                "arith",
                "addi subi muli andi ori xori divsi divui remsi remui ceildivsi "
                "ceildivui floordivsi shli shrsi shrui maxsi maxui minsi minui",
            ),
        )
    yield from same("i8", 2, named("arith", "addi subi muli shli"), "overflow<nsw, nuw>")
    yield from same("i32", 1, named("math", "absi ctlz cttz ctpop"))
    yield from same("i32", 2, "math.ipowi")
    yield from same("i16", 2, named("llvm", "add sub mul and or xor sdiv udiv srem urem shl ashr lshr"))
    for name in "smax umax smin umin sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat scmp ucmp expect".split():
        yield generic(f"llvm.intr.{name}", ("i8", "i8"), "i8")
    yield from (generic(f"llvm.intr.{name}", ("i32",), "i32") for name in ("bswap", "bitreverse", "ctpop"))
    yield from (generic(f"llvm.intr.{name}", ("i8",) * 3, "i8") for name in ("fshl", "fshr"))
    for name in (
        "add sub mul and or xor divs divu rems remu ceildivs ceildivu "
        "floordivs maxs maxu mins minu shl shrs shru"
    ).split():
        yield generic(f"index.{name}", ("index", "index"), "index")
    for predicate in "eq ne slt sle sgt sge ult ule ugt uge".split():
        yield Snippet(("i8", "i8"), "i1", f"%r = arith.cmpi {predicate}, %a, %b : i8")
        yield Snippet(("i8", "i8"), "i1", f'%r = llvm.icmp "{predicate}" %a, %b : i8')
        yield Snippet(("index", "index"), "i1", f"%r = index.cmp {predicate}(%a, %b)")
    for name in "mulsi_extended", "mului_extended":
        yield Snippet(("i8", "i8"), "i8", f"%low, %r = arith.{name} %a, %b : i8")
    yield Snippet(("i8", "i8"), "i1", "%sum, %r = arith.addui_extended %a, %b : i8, i1")
    yield from (generic(op, ("i1", "i8", "i8"), "i8") for op in ("arith.select", "llvm.select"))
    for op in "arith.extsi", "arith.extui", "llvm.sext", "llvm.zext":
        yield generic(op, ("i8",), "i32")
    yield from (generic(op, ("i32",), "i8") for op in ("arith.trunci", "llvm.trunc"))
    for op in "arith.index_cast", "arith.index_castui", "index.casts", "index.castu":
        yield generic(op, ("i8",), "index")


def floats() -> Iterator[Snippet]:
    for kind in "f32", "f64":
        yield from same(kind, 2, named("arith", "addf subf mulf divf remf maximumf minimumf maxnumf minnumf"))
    yield from same("f32", 2, named("llvm", "fadd fsub fmul fdiv frem") + " " + named("math", "atan2 powf copysign"))
    yield from same(
        "f32",
        1,
        "arith.negf llvm.fneg "
        + named(
            "math",
            "absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor log log10 "
            "log1p log2 round roundeven rsqrt sin sinh sqrt tan tanh trunc",
        ),
    )
    yield from same("f32", 3, "math.fma")
    yield from (generic(f"math.{name}", ("f32",), "i1") for name in ("isnan", "isfinite"))
    for predicate in "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split():
        yield Snippet(("f32", "f32"), "i1", f"%r = arith.cmpf {predicate}, %a, %b : f32")
    yield from (generic(op, ("f64",), "f32") for op in ("arith.truncf", "llvm.fptrunc"))
    yield from (generic(op, ("f32",), "f64") for op in ("arith.extf", "llvm.fpext"))
    for dialect in "arith", "llvm":
        yield from (generic(f"{dialect}.{name}", ("i64",), "f32") for name in ("sitofp", "uitofp"))
        yield from (generic(f"{dialect}.{name}", ("f32",), "i32") for name in ("fptosi", "fptoui", "bitcast"))


def complex_numbers() -> Iterator[Snippet]:
    z = "complex<f32>"
    parts = f"%x = complex.create %a, %b : {z}\n%y = complex.create %c, %d : {z}\n"
    for operands, names in ("%x, %y", "add sub mul"), ("%x", "neg conj"):
        for name in names.split():
            for part in "re", "im":
                yield Snippet(
                    ("f32",) * 4, "f32", f"{parts}%z = complex.{name} {operands} : {z}\n%r = complex.{part} %z : {z}"
                )
    yield from (Snippet(("f32",) * 4, "i1", f"{parts}%r = complex.{name} %x, %y : {z}") for name in ("eq", "neq"))
    # The lowerings of the others are accurate only for numbers of modest size.
    modest = "".join(f"%{name}f = arith.sitofp %{name} : i4 to f32\n" for name in "abcd") + parts.replace(
        ",", "f,"
    ).replace(" :", "f :")
    for operands, names in ("%x, %y", "div"), ("%x", "exp expm1 log log1p sqrt rsqrt sin cos tanh sign"):
        for name in names.split():
            yield Snippet(("i4",) * 4, "f32", f"{modest}%z = complex.{name} {operands} : {z}\n%r = complex.im %z : {z}")
    yield from (Snippet(("i4",) * 4, "f32", f"{modest}%r = complex.{name} %x : {z}") for name in ("abs", "angle"))


def tosa_elementwise() -> Iterator[Snippet]:
    ints, row, reals, truths = "tensor<2x2xi32>", "tensor<1x2xi32>", "tensor<3xf32>", "tensor<3xi1>"
    for name in (
        "add sub intdiv maximum minimum bitwise_and bitwise_or "
        "bitwise_xor logical_left_shift logical_right_shift"
    ).split():
        yield generic(f"tosa.{name}", (ints, row), ints)
    yield generic("tosa.arithmetic_right_shift", (ints, row), ints, "<{round = true}>")
    yield from (generic(f"tosa.{name}", (ints,), ints) for name in ("abs", "bitwise_not", "clz"))
    yield from (generic(f"tosa.{name}", (reals, reals), reals) for name in ("add", "sub", "maximum", "minimum", "pow"))
    yield from (
        generic(f"tosa.{name}", (reals,), reals) for name in "abs ceil floor exp log reciprocal rsqrt tanh".split()
    )
    yield from (generic(f"tosa.{name}", (reals, reals), truths) for name in ("equal", "greater", "greater_equal"))
    yield from (generic(f"tosa.logical_{name}", (truths, truths), truths) for name in ("and", "or", "xor"))
    yield generic("tosa.select", (truths, reals, reals), reals)
    yield generic("tosa.clamp", (ints,), ints, "<{min_val = -3 : i32, max_val = 5 : i32}>")
    for source, result in (
        (reals, "tensor<3xi8>"),
        ("tensor<3xi8>", reals),
        (ints, "tensor<2x2xi8>"),
        (truths, "tensor<3xi8>"),
    ):
        yield generic("tosa.cast", (source,), result)
    for name in "sum", "product", "max", "min":
        yield generic(f"tosa.reduce_{name}", (ints,), row, "<{axis = 0 : i32}>")


def all_snippets() -> list[Snippet]:
    written = Path(__file__).with_name("snippets.txt").read_text()
    return [*integers(), *floats(), *complex_numbers(), *tosa_elementwise(), *parse(written)]
