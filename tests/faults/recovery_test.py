"""Inputs on which MLIR crashes, hangs or goes wrong, through worker processes."""

import base64
import json

import pytest

from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL, DYNAMIC_XOR, SELF_FEEDING, UNRANKED_SUB, faulty
from tests.support.modules import many_functions
from tests.support.programs import FAULTY_CANOND, SANITIZED, mlir_opt, running_server


@pytest.mark.parametrize(
    "text, warning",
    [
        (UNRANKED_SUB, b":8:12: warning: left out pattern SubISubILHSRHSLHS on 'arith.subi', which crashed"),
        (DYNAMIC_XOR, b":7:11: warning: left out the fold of 'arith.xori', which built invalid IR"),
        (SELF_FEEDING, b":7:8: warning: left out the fold of 'arith.addi', which began a cycle"),
    ],
)
def test_leaves_out_one_of_mlirs_rewrites_and_does_the_rest(server, text, warning):
    for source in (ADD_ZERO + text, mlir_opt("--emit-bytecode", stdin=ADD_ZERO + text).stdout):
        for flags in ([], ["--no-trace"], ["--locations=fused"], ["--emit-bytecode"], ["--show-steps=ir"]):
            result = server.canon("opt", "--canonicalize", *flags, stdin=source)
            assert result.returncode == 0 and warning in result.stderr
            assert b"(%arg0: i32) -> i32 {\n    return %arg0" in mlir_opt(stdin=result.stdout, check=True).stdout

    strict = server.canon("opt", "--canonicalize", "--strict", stdin=ADD_ZERO + text)
    assert (strict.returncode, strict.stdout) == (1, b"")
    assert warning.replace(b"warning: left out", b"error:").replace(b", which", b"") in strict.stderr


@pytest.mark.parametrize(
    "op, culprit, cause, detail",
    [
        ("crash", "fold:faulty.crash", "CAUSE_CRASH", "SIGSEGV"),
        ("abort", "Abort", "CAUSE_CRASH", "the pattern gave up"),
        ("overflow", "fold:faulty.overflow", "CAUSE_CRASH", "stack overflow"),
        ("hang", "fold:faulty.hang", "CAUSE_HANG", "--max-attempt-time"),
        ("poison", "Poison", "CAUSE_INVALID_IR", "MLIR crashed (SIGSEGV) over it"),
        ("smudge", "Smudge", "CAUSE_INVALID_IR", "MLIR crashed (SIGSEGV) over it"),
    ],
)
def test_names_the_culprit_of_a_dead_worker(faulty_server, op, culprit, cause, detail):
    counter = faulty("count", "n = 40")
    response = faulty_server.json("opt", "--canonicalize", stdin=counter + faulty(op) + counter)
    [recovery] = response["recoveries"]
    assert (recovery["pattern"], recovery["cause"], recovery["location"]["line"]) == (culprit, cause, 2)
    assert detail in recovery["detail"]
    assert (response["outcome"], recovery["afterStep"], response["summary"]["steps"]) == ("OUTCOME_OK", "40", "80")


def test_a_pattern_that_follows_an_op_into_itself_hangs(server):
    text = b"%i = affine.apply affine_map<(i) -> (i + 1)>(%i)\n"
    assert {each["cause"] for each in server.json("opt", "--canonicalize", stdin=text)["recoveries"]} == {"CAUSE_HANG"}


@pytest.mark.parametrize("functions", [30, 180], ids=["170 kB", "1 MB"])
def test_a_hang_in_a_large_module_is_recovered_from_after_a_pipeline(functions):
    wire = b"""module @wire {
      %bit = arith.constant true
      %pair = llvm.insertvalue %bit, %pair[1] : !llvm.struct<(i1, i1)>
      %other = llvm.extractvalue %pair[0] : !llvm.struct<(i1, i1)>
      vector.print %other : i1
    }
    """
    with running_server("--workers=1") as server:
        server.canon("opt", "--canonicalize", "--cse", stdin=ADD_ZERO, check=True)
        response = server.json("opt", "--canonicalize", stdin=wire + many_functions(functions, 100))
        assert [(each["pattern"], each["cause"]) for each in response["recoveries"]] == [
            ("fold:llvm.extractvalue", "CAUSE_HANG")
        ]


def test_the_time_limit_does_not_grow_with_the_rest_of_the_module(faulty_server):
    text = faulty("labor", "ms = 1000") + many_functions(250, 100)
    [recovery] = faulty_server.json("opt", "--canonicalize", stdin=text)["recoveries"]
    assert (recovery["pattern"], recovery["cause"]) == ("fold:faulty.labor", "CAUSE_HANG")


@pytest.mark.parametrize("user", [False, True], ids=["its own", "its user's"])
def test_a_rewrite_that_is_slow_over_many_values_is_not_left_out(faulty_server, user):
    labor = b'%x:8000 = "faulty.labor"() {ms = 1000} : () -> (' + b",".join([b"i1"] * 8000) + b")\n"
    if user:
        labor = b'%x = "faulty.labor"() {ms = 1000} : () -> i1\n"faulty.count"(' + b",".join([b"%x"] * 8000)
        labor += b") {n = 0} : (" + b",".join([b"i1"] * 8000) + b") -> ()\n"
    result = faulty_server.canon("opt", "--canonicalize", stdin=labor)
    assert result.stderr == b"" and b"rested" in result.stdout
    assert b"cache" in faulty_server.canon("opt", "--canonicalize", "--show-summary", stdin=labor).stderr


def test_a_rewrite_that_is_slow_over_many_successors_is_not_left_out(faulty_server):
    cases = b",".join(b"%d: ^next" % each for each in range(8000))
    text = b"""func.func @f() {
      %%key = "faulty.labor"() {ms = 1000} : () -> i32
      cf.switch %%key : i32, [default: ^next, %s]
    ^next:
      return
    }""" % cases
    result = faulty_server.canon("opt", "--canonicalize", stdin=text)
    assert result.stderr == b"" and b"rested" in result.stdout


def test_a_true_hang_beside_a_huge_constant_is_still_recovered_from(faulty_server):
    text = b"""%zeros = arith.constant dense<0> : tensor<1000000000000xi8>
    "faulty.hang"(%zeros) : (tensor<1000000000000xi8>) -> ()"""
    [recovery] = faulty_server.json("opt", "--canonicalize", stdin=text)["recoveries"]
    assert recovery["cause"] == "CAUSE_HANG"


def test_a_second_hang_widens_what_is_left_out(faulty_server):
    response = faulty_server.json("opt", "--canonicalize", stdin=faulty("hang") * 50)
    assert [each["scope"] for each in response["recoveries"]] == ["SCOPE_OP", "SCOPE_SAME_TYPES"]


def test_modules_that_crash_the_verifier_use_up_no_recoveries(faulty_server):
    pieces = b"// -----\n".join([faulty("bad_verifier")] * 101 + [faulty("crash"), ADD_ZERO])
    result = faulty_server.canon("opt", "--canonicalize", "--split-input-file", stdin=pieces)
    assert result.stdout.endswith(ADD_ZERO_CANONICAL)


def test_a_request_has_a_memory_cap():
    with running_server("--max-memory-bytes=64MiB", "--workers=1", program=FAULTY_CANOND) as server:
        [recovery] = server.json("opt", "--canonicalize", stdin=faulty("hog"))["recoveries"]
        assert (recovery["pattern"], recovery["cause"]) == ("fold:faulty.hog", "CAUSE_OUT_OF_MEMORY")

        result = server.canon("opt", stdin=b"module {}\n" * 1_000_000)
        assert result.returncode == 2
        assert b"ran out of memory (the server's --max-memory-bytes is 67108864) while parsing" in result.stderr
        assert server.canon("opt", "--canonicalize", stdin=ADD_ZERO).stdout == ADD_ZERO_CANONICAL


def test_recovers_from_a_crash_in_every_line(faulty_server):
    response = faulty_server.json("opt", "--canonicalize", stdin=faulty("crash") * 500 + faulty("count", "n = 3"))
    assert (response["outcome"], response["summary"]["steps"]) == ("OUTCOME_OK", "3")
    assert [each["scope"] for each in response["recoveries"]] == ["SCOPE_OP"] * 16 + ["SCOPE_SAME_TYPES"]


@pytest.mark.parametrize(
    "text, error",
    [
        (b"faulty.bad_parser\n", b"(SIGSEGV) while parsing the input"),
        (faulty("bad_verifier"), b"(SIGSEGV) while verifying the input"),
        (faulty("bad_printer") + faulty("count", "n = 3"), b"(SIGSEGV) while printing the output"),
        pytest.param(
            b"module attributes {a.b = " + b"[" * 5_000_000,
            b"(stack overflow) while parsing the input",
            id="deep",
            marks=pytest.mark.skipif(SANITIZED, reason="takes minutes"),
        ),
    ],
)
def test_a_crash_outside_any_rewrite_fails_its_module_and_names_the_phase(faulty_server, text, error):
    pieces = b"// -----\n".join([ADD_ZERO, text + b"\n", ADD_ZERO])
    result = faulty_server.canon("opt", "--canonicalize", "--split-input-file", stdin=pieces)
    assert result.returncode == 1
    assert result.stderr.startswith(b"<stdin>:6:") and b"error: MLIR crashed " + error in result.stderr
    assert result.stdout == b"// -----\n".join([ADD_ZERO_CANONICAL, b"", ADD_ZERO_CANONICAL])
    assert faulty_server.json("trace", "list", "--limit=1")["runs"][0]["outcome"] == "OUTCOME_CRASHED"


def test_a_recovery_is_in_the_trace(server):
    run = server.json("opt", "--canonicalize", stdin=ADD_ZERO + UNRANKED_SUB)["runId"]
    line = "left out after step 2, for crash: SubISubILHSRHSLHS on arith.subi at <stdin>:8:12"
    shown = server.canon("trace", "show", run, "--diff").stdout.decode()
    assert "ok (1 rewrite left out)" in shown
    assert shown.index("- %sum = arith.addi") < shown.index(line)
    for command in ("show", "export"):
        assert [each["op"] for each in server.json("trace", command, run)["recoveries"]] == ["arith.subi"]
    events = json.loads(server.canon("trace", "export", run, "--format=perfetto").stdout)["traceEvents"]
    assert [event["name"] for event in events if event.get("cat") == "recovery"] == [line]


def test_without_worker_processes_it_still_breaks_cycles_and_mends_invalid_ir():
    with running_server("--workers=0") as server:
        response = server.json("opt", "--canonicalize", stdin=DYNAMIC_XOR + SELF_FEEDING)
        assert {each["cause"] for each in response["recoveries"]} == {"CAUSE_INVALID_IR", "CAUSE_CYCLE"}
        assert server.workers() == []


@pytest.mark.parametrize("op", ["crash", "overflow", "hang", "spin", "poison", "smudge"])
def test_a_fault_among_many_functions_is_blamed_as_it_is_alone(faulty_server, op):
    function = b"func.func @bad() {\n" + faulty(op) + b"return\n}\n"
    functions = many_functions(25, 100)
    alone = faulty_server.json("opt", "--canonicalize", stdin=function)
    among = faulty_server.json("opt", "--canonicalize", stdin=function + functions)
    assert among["outcome"] == "OUTCOME_OK" and len(alone["recoveries"]) == 1
    assert among["diagnostics"] == alone["diagnostics"]
    rest = mlir_opt("--canonicalize", stdin=functions).stdout.removeprefix(b"module {\n")
    assert base64.b64decode(among["output"]).endswith(rest)


def test_a_crash_of_the_checker_is_blamed_on_no_rewrite(faulty_server):
    module = faulty("count", "n = 12, crashes_checker")
    plain, checked = (faulty_server.json("opt", "--canonicalize", *flag, stdin=module)
                      for flag in ([], ["--check-rewrites=error"]))
    assert (checked["outcome"], checked["output"]) == ("OUTCOME_OK", plain["output"]) and not checked["recoveries"]
    assert checked["summary"]["checks"]["verdicts"]["notChecked"] == "12"
