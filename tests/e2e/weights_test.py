"""Weights stay with the client unless the result depends on them."""

import itertools
import random
import re
import struct

import pytest

from tests.support.programs import CANON, mlir_opt, run, running_server

COUNT = 70_000
TYPE = f"tensor<{COUNT}xi32>"
FLAGS = ("--canonicalize", "--allow-unregistered-dialect")


def digits(seed, size=4 * COUNT):
    return random.Random(seed).randbytes(size).hex().upper()


def dense(text, of=TYPE):
    return f'dense<"0x{text}"> : {of}'


def using(*values, more=""):
    """A function in which an op that MLIR does not know uses each value."""
    lines = [f'  %w{i} = arith.constant {value}\n  "x.use"(%w{i}) : ({value.rsplit(" : ", 1)[1]}) -> ()\n'
             for i, value in enumerate(values)]
    return f"func.func @f() {{\n{''.join(lines)}{more}  return\n}}\n"


def resources(**blobs):
    entries = ",\n".join(f'  {name}: "0x{text}"' for name, text in blobs.items())
    return f"{{-# dialect_resources: {{ builtin: {{\n{entries}\n}} }} #-}}\n"


MIXED = (
    using(dense(digits(1)), dense(digits(2).lower()), dense(digits(1).lower()),
          dense(digits(3, 400), "tensor<100xi32>"), dense(digits(1), f"tensor<{COUNT}xf32>"),
          f"dense_resource<a> : {TYPE}", "dense_resource<b> : tensor<3xi8>", f"dense_resource<c> : {TYPE}",
          more=f"  %dead = arith.constant {dense(digits(4))}\n")
    + resources(a="04000000" + digits(5), b="01000000010203", c="40000000" + digits(6), unused="04000000" + digits(7))
).encode()
ADDING = f'  %sum = arith.addi %w0, %w1 : {TYPE}\n  "x.use"(%sum) : ({TYPE}) -> ()\n'


@pytest.fixture(scope="module")
def narrow():
    """A server that would refuse a single one of these weights."""
    with running_server("--max-input-bytes=64KiB") as server:
        yield server


def expect_mlir_opts(server, text, *flags):
    expected = mlir_opt(*flags, stdin=text)
    result = server.canon("opt", *flags, stdin=text)
    assert result.returncode == expected.returncode
    assert result.stderr.splitlines()[:1] == expected.stderr.splitlines()[:1]
    assert bool(result.stdout == expected.stdout)  # pytest would take minutes to explain a difference.
    return result


@pytest.mark.parametrize("is_bytecode, flag", itertools.product([False, True], [
    "--canonicalize", "--emit-bytecode", "--mlir-print-debuginfo", "--mlir-print-op-generic", "--cse",
    "--mlir-elide-elementsattrs-if-larger=8", "--convert-arith-to-llvm"]))
def test_weights_that_nothing_reads_are_never_sent(narrow, is_bytecode, flag):
    text = mlir_opt(FLAGS[1], "--emit-bytecode", stdin=MIXED).stdout if is_bytecode else MIXED
    assert expect_mlir_opts(narrow, text, *FLAGS, flag).returncode == 0


@pytest.mark.parametrize("padding", range(0, 72, 9))
def test_bytecode_is_padded_as_mlir_pads_it(narrow, padding):
    text = MIXED.replace(b'"x.use"(%w0)', b'"x.use"(%%w0) {pad = array<i8: 1%s>}' % (b", 1" * padding))
    assert expect_mlir_opts(narrow, text, *FLAGS, "--emit-bytecode").returncode == 0


@pytest.mark.parametrize("text", [
    using(dense(digits(1)), dense(digits(2)), dense(digits(3)), more=ADDING),
    using(dense("01020304" * COUNT), dense("0a0B0c0D0A0b0C0d" * (COUNT // 2)), dense(digits(1))),
    using(dense(digits(1)), f"dense<{list(struct.unpack(f'<{COUNT}i', bytes.fromhex(digits(1))))}> : {TYPE}"),
    using(dense(digits(1)), dense(digits(1)[:-2] + "00"), dense(digits(1)[:-2] + "01")),
    using(dense(digits(1), f"tensor<{32 * COUNT}xi1>"), dense(digits(2, 5) * COUNT, f"tensor<{COUNT}xi40>")),
    using(dense(digits(1)), more=f'  "x.use"() {{a = #x.y<dense<"0x{digits(1).lower()}">>}} : () -> ()\n'),
    using(dense(digits(1))) + f'// dense<"0x{digits(2)}">\n',
    using(dense(digits(1)), dense(digits(2))).replace("\n", " "),
    using(dense(digits(1))).replace("\n", "\r\n"),
    using(dense(digits(1)[:-8])),
    using(dense(digits(1)[:-1] + "G")),
    using(dense(digits(1))) + f'{{-# external_resources: {{ notes: {{ key: "0x04000000{digits(2).lower()}" }} }} #-}}',
], ids=["folded", "splats", "equal to a list", "almost equal", "odd elements", "opaque", "comment", "one line", "crlf",
        "too short", "not hexadecimal", "foreign resource"])
def test_gives_mlir_opts_bytes_where_the_weights_matter(server, text):
    for flag in ("--mlir-print-debuginfo", "--emit-bytecode"):
        expect_mlir_opts(server, text.encode(), *FLAGS, flag)


def test_sends_only_the_weights_that_a_fold_reads(narrow):
    text = using(*(dense(digits(seed)) for seed in range(6)), more=ADDING).encode()
    with running_server("--max-input-bytes=1200KiB") as server:
        assert expect_mlir_opts(server, text, *FLAGS).returncode == 0
    assert b"the weights that a pass reads" in narrow.canon("opt", *FLAGS, stdin=text).stderr


def test_an_error_away_from_the_weights_needs_none(narrow):
    assert expect_mlir_opts(narrow, using(dense(digits(1)), more="  oops\n").encode(), *FLAGS).returncode == 1


def test_the_trace_has_the_inputs_lines_and_replays(narrow):
    narrow.canon("opt", *FLAGS, stdin=MIXED, check=True)
    dead_line = MIXED[:MIXED.index(b"%dead")].count(b"\n") + 1
    assert b"dead-op" in narrow.canon("trace", "fate", "last", str(dead_line), check=True).stdout
    shown = narrow.canon("trace", "show", "last", "--ir", check=True).stdout
    assert re.search(rb'"0x%s\.+ \(280000 bytes, not stored\)"' % digits(1)[:32].encode(), shown)
    assert b"E11DED" not in shown + narrow.canon("trace", "export", "last", check=True).stdout


def test_a_tensor_that_equals_weights_only_for_a_while_is_merged_with_them(server):
    values = list(struct.unpack("<4000i", bytes.fromhex(digits(2, 16000))))
    text = (using(dense(digits(1))) + f"""
        func.func private @index() -> index {{
          %three = arith.constant 3 : index
          return %three : index
        }}
        func.func @g() -> (tensor<4000xi32>, i32) {{
          %weights = arith.constant {dense(digits(2, 16000), "tensor<4000xi32>")}
          %rows = arith.constant dense<{[values[:2000], values[2000:]]}> : tensor<2x2000xi32>
          %flat = tensor.collapse_shape %rows [[0, 1]] : tensor<2x2000xi32> into tensor<4000xi32>
          %at = call @index() : () -> index
          %one = tensor.extract %flat[%at] : tensor<4000xi32>
          return %weights, %one : tensor<4000xi32>, i32
        }}""").encode()
    assert b"constant-merge" in server.canon("opt", *FLAGS, "--inline", "--show-steps", stdin=text).stderr


def test_a_file_may_be_its_own_output(narrow, folder):
    (folder / "link").symlink_to("a.mlir")
    for output in ("b.mlir", "a.mlir", "link"):
        (folder / "a.mlir").write_bytes(MIXED)
        narrow.canon("opt", *FLAGS, "a.mlir", "-o", output, cwd=folder, check=True)
        assert bool((folder / output).read_bytes() == mlir_opt(*FLAGS, stdin=MIXED).stdout)


def test_a_module_may_be_larger_than_any_message(narrow, folder):
    size = 2**31 + 2**20
    start = bytes(range(256)) * 64
    small = mlir_opt("--emit-bytecode", FLAGS[1], stdin=using("dense_resource<a> : tensor<1xi8>").encode()
                     + resources(a="01000000" + start.hex()).encode()).stdout

    def number(value):
        count = max(1, -(-value.bit_length() // 7))
        return ((value << 1 | 1) << (count - 1)).to_bytes(count, "little")

    def sections(blob_size):
        entry = number(1) + number(blob_size)
        total = number(len(entry) + blob_size)
        return total, b"\0\x05" + total + entry

    # The blob grows by a hole in the file, and the sizes before it are written anew.
    head, tail = small.split(b"".join(sections(len(start))) + start)
    keys = 4
    more = len(sections(size)[0]) - len(sections(len(start))[0])
    head = head[:-keys - 1] + number((head[-keys - 1] >> 1) + more) + head[-keys:]
    with (folder / "big.mlirbc").open("wb") as file:
        file.write(head + b"".join(sections(size)) + start)
        file.seek(size - len(start), 1)
        file.write(tail)
    command = f'"$0" --server={narrow.address} opt {FLAGS[1]} --emit-bytecode big.mlirbc | cmp - big.mlirbc'
    assert run("sh", "-c", command, CANON, cwd=folder).returncode == 0
