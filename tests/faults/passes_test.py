"""Passes other than canonicalize that crash, hang, build invalid IR or fail to convert."""

import json

import pytest

from tests.support.accounting import find_unaccounted
from tests.support.modules import ADD_ZERO, DYNAMIC_XOR, faulty
from tests.support.programs import BIN, mlir_opt, running_server


@pytest.fixture(scope="module")
def server():
    with running_server("--max-attempt-time=200ms", f"--load-dialect-plugin={BIN}/core/testing/faulty.so") as running:
        yield running


def function(name, *ops):
    return f"func.func @{name}() {{\n".encode() + b"".join(ops) + b"return\n}\n"


def outcome(server):
    return server.json("trace", "list", "--limit=1")["runs"][0]["outcome"]


@pytest.mark.parametrize(
    "op, culprit, cause",
    [
        (faulty("crash"), "fold:faulty.crash", "CRASH"),
        (faulty("abort"), "Abort", "CRASH"),
        (faulty("hang"), "fold:faulty.hang", "HANG"),
        (faulty("ping"), "Ping", "CYCLE"),
        (faulty("spin"), "fold:faulty.spin", "CYCLE"),
        (faulty("poison"), "Poison", "INVALID_IR"),
        (b'%v = "faulty.break_ir"() : () -> i1 cf.assert %v, "no"\n', "BreakUser", "INVALID_IR"),
        (b'%v = "faulty.break_type"() : () -> tensor<1xf32>\n', "BreakType", "INVALID_IR"),
    ],
    ids=["crash", "abort", "hang", "ping", "spin", "poison", "break_ir", "break_type"],
)
@pytest.mark.parametrize("flags", [["--inline"], ["--cse", "--inline", "--canonicalize", "--inline"]], ids=len)
def test_a_rewrite_is_left_out_once_and_stays_out(server, flags, op, culprit, cause):
    text = function("bad", op, faulty("count", "n = 3")) + ADD_ZERO
    response = server.json("opt", *flags, stdin=text)
    [recovery] = response["recoveries"]
    assert (recovery["pattern"], recovery["cause"]) == (culprit, f"CAUSE_{cause}")
    assert (recovery["pass"], recovery["location"]["line"]) == ("inline/canonicalize", 2)
    run = json.loads(server.canon("trace", "export", "last").stdout)
    assert "n = 0" in run["output"] and "arith.addi" not in run["output"] and find_unaccounted(run) is None


def test_a_fold_that_canonicalize_left_out_stays_out_of_a_conversion(server):
    result = server.canon("opt", "--canonicalize", "--lower-affine", stdin=function("bad", faulty("crash")))
    assert result.returncode == 0 and result.stderr.count(b"left out") == 1


def test_a_conversion_that_cannot_do_without_a_pattern_names_it(server):
    text = b"""func.func @ceil(%a: tensor<?xi16>, %b: tensor<?xi16>) -> tensor<?xi16> {
      %up = arith.ceildivsi %a, %b : tensor<?xi16>
      return %up : tensor<?xi16>
    }"""
    result = server.canon("opt", "--arith-expand", stdin=text)
    assert result.returncode == 1 and outcome(server) == "OUTCOME_PASS_FAILED"
    assert (b"<stdin>:2:13: error: the pass arith-expand failed after leaving out pattern CeilDivSIOpConverter "
            b"on 'arith.ceildivsi', which built invalid IR") in result.stderr


def test_a_pass_that_crashes_by_itself_is_named_with_its_function_and_diagnostics(server):
    text = function("good") + function("bad", faulty("count", "n = 0")) + function("later")
    result = server.canon("opt", "--cse", "--faulty-inspect", stdin=text)
    said = [line for line in result.stderr.split(b"\n") if line.startswith(b"<stdin>")]
    assert said == [
        b"<stdin>:1:1: remark: inspecting",
        b"<stdin>:4:1: remark: inspecting",
        b"<stdin>:4:1: error: the pass faulty-inspect on 'builtin.module' crashed (SIGSEGV) in this function; "
        b"`canon reduce` gives a small reproducer",
    ]
    assert result.returncode == 1 and outcome(server) == "OUTCOME_CRASHED"
    assert [(each["pass"], each["failed"]) for each in server.json("trace", "show", "last")["steps"]] == [
        ("cse", False), ("faulty-inspect", True)
    ]


def test_a_pass_that_hangs_by_itself_is_named_with_its_function(server):
    text = ADD_ZERO + b"""func.func @climb(%top: i64) -> i64 {
      %step = arith.constant 1 : i64
      %end = scf.while (%at = %step) : (i64) -> i64 {
        %below = arith.cmpi slt, %at, %top : i64
        scf.condition(%below) %at : i64
      } do {
      ^body(%now: i64):
        %higher = arith.addi %now, %step : i64
        %same = scf.for %i = %step to %top step %step iter_args(%kept = %higher) -> i64 : i64 { scf.yield %kept : i64 }
        scf.yield %same : i64
      }
      return %end : i64
    }"""
    result = server.canon("opt", "--int-range-optimizations", stdin=text)
    assert result.stderr.startswith(b"<stdin>:6:1: error: the pass int-range-optimizations on 'builtin.module' hung")


def test_invalid_ir_that_a_pass_builds_by_itself_is_no_crash(server):
    text = b"""func.func @f() -> tensor<?xi8> {
      %v = "faulty.count"() {n = 0} : () -> tensor<?xi8>
      %none = arith.xori %v, %v : tensor<?xi8>
      return %none : tensor<?xi8>
    }"""
    result = server.canon("opt", "--sccp", stdin=text)
    assert b"error: the pass sccp on 'builtin.module' built invalid IR" in result.stderr
    assert outcome(server) == "OUTCOME_INVALID_OUTPUT"
    assert server.canon("opt", "--inline", "--strict", stdin=DYNAMIC_XOR).returncode == 1


def test_a_pattern_that_is_rolled_back_is_marked_and_gives_no_origin(server):
    output = server.canon("opt", "--faulty-convert", stdin=function("f", faulty("ping", "n = 1"))).stdout
    assert b"faulty.count" in output
    run = json.loads(server.canon("trace", "export", "last").stdout)
    assert [(each["pattern"], each["rolledBack"]) for each in run["steps"]] == [
        ("PingToPong", True), ("PingToCount", False), ("", False), ("faulty-convert", False)
    ]
    assert find_unaccounted(run) is None
    [ancestry] = server.json("trace", "why", "last", "3")["ancestries"]
    assert [each["pattern"] for each in ancestry["steps"]] == ["PingToCount"]
    said = server.canon("trace", "why-not", "last", "2").stdout
    assert b"PingToPong applied in step 1, and was rolled back: it left 'faulty.pong'" in said
    assert server.json("trace", "show", "last", "--step=2", "--diff")["steps"][0]["diff"].startswith('- "faulty.ping"')


def test_a_failed_conversion_explains_itself_down_to_the_op_that_a_pattern_created(server, folder):
    (folder / "in.mlir").write_bytes(function("f", faulty("ping", "n = 1"), faulty("ping")))
    result = server.canon("opt", "--cse", "--faulty-convert", "in.mlir", cwd=folder)
    assert result.returncode == 1 and b"""in.mlir:3:1: note: the pass faulty-convert could not legalize 'faulty.ping':
  pattern PingToPong applied, but was rolled back, as it left 'faulty.pong' : () -> (), which could not be legalized \
in turn:
    pattern PongToCount declined: it has no ticket
  pattern PingToCount declined: it has no n
""" in result.stderr

    *undone, last = server.json("trace", "show", "last")["steps"][1:]
    assert all(each["rolledBack"] for each in undone) and (last["failed"], last["root"]["input"]["line"]) == (True, 3)
    for line in ("2", "3"):
        [descent] = server.json("trace", "fate", "last", line)["descents"]
        assert descent["fate"] == "OP_FATE_KEPT" and any(each["failed"] for each in descent["steps"]) == (line == "3")
    found = server.canon("bisect", "--cse", "--faulty-convert", "in.mlir", "--test=true", cwd=folder)
    assert b"pass faulty-convert FAILED on faulty.ping at in.mlir:3:1" in found.stdout


@pytest.mark.parametrize(
    "flag, text, reasons",
    [
        ("--pass-pipeline=builtin.module(func.func(tosa-to-linalg))",
         b"""func.func @f(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
           %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
           return %t : tensor<3x2xf32>
         }""", [b"the pass has no pattern for 'tosa.transpose'",
                b"there is a pattern for 'tosa.transpose' in tosa-to-linalg-named\n"]),
        ("--convert-arith-to-spirv=emulate-lt-32-bit-scalar-types=false",
         b"func.func @f(%a: i8) -> i8 { %b = arith.muli %a, %a : i8 return %b : i8 }",
         [b"the target environment lacks the capability Int8"]),
    ],
    ids=["no pattern", "capability"],
)
def test_a_failed_conversion_of_mlirs_adds_its_reason_to_mlir_opts_error(server, flag, text, reasons):
    ours, theirs = server.canon("opt", flag, stdin=text), mlir_opt(flag, stdin=text)
    assert ours.stderr.split(b"\n")[0] == theirs.stderr.split(b"\n")[0]
    assert all(reason in ours.stderr for reason in reasons)
