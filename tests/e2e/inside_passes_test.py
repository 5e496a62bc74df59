"""Steps, origins and filters inside passes other than canonicalize."""

import json

import pytest

from tests.support.accounting import find_unaccounted
from tests.support.lowering import TOSA_TO_LLVM, WITHOUT_MERGING, check_origins
from tests.support.modules import ADD_ZERO, CALLED_LOOP, TOSA_MODEL
from tests.support.programs import EXAMPLES, mlir_opt

TO_LLVM = ("--lower-affine", "--convert-scf-to-cf", "--convert-to-llvm", "--reconcile-unrealized-casts")
CONSTANT_BRANCH = (EXAMPLES / "simplify.mlir").read_bytes()
UNSIGNED = b"""func.func @half(%x: i8) -> i32 {
  %wide = arith.extui %x : i8 to i32
  %two = arith.constant 2 : i32
  %half = arith.divsi %wide, %two : i32
  return %half : i32
}
"""


def export(server):
    return json.loads(server.canon("trace", "export", "last", check=True).stdout)


def line_of(output, text):
    return next(str(number) for number, line in enumerate(output.split(b"\n"), start=1) if text in line)


@pytest.mark.parametrize(
    "flags, text, in_pass, kind, pattern, op",
    [
        (["--inline"], ADD_ZERO, "inline/canonicalize", "FOLD", "", "arith.addi"),
        (["--tosa-to-linalg-pipeline"], TOSA_MODEL, "tosa-to-linalg", "PATTERN", "PointwiseConverter", "tosa.add"),
        (["--tosa-to-linalg-pipeline"], ADD_ZERO, "tosa-optional-decompositions", "FOLD", "", "arith.addi"),
        (["--tosa-to-linalg-pipeline"], CONSTANT_BRANCH, "canonicalize", "PATTERN", "RemoveStaticCondition", "scf.if"),
        (["--arith-unsigned-when-equivalent"], UNSIGNED, "arith-unsigned-when-equivalent", "PATTERN",
         "ConvertOpToUnsigned", "arith.divsi"),
        (TO_LLVM, CALLED_LOOP, "convert-scf-to-cf", "PATTERN", "ForLowering", "scf.for"),
        (TO_LLVM, CALLED_LOOP, "convert-to-llvm", "COMMIT", "", "builtin.module"),
        (["--convert-to-llvm=allow-pattern-rollback=false"], ADD_ZERO, "convert-to-llvm", "FOLD", "", "arith.addi"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_drivers_rewrites_are_steps(server, flags, text, in_pass, kind, pattern, op):
    flags = (*flags, "--mlir-print-debuginfo")
    assert server.canon("opt", *flags, stdin=text).stdout == mlir_opt(*flags, stdin=text, check=True).stdout
    run = export(server)
    steps = {(each["pass"], each["kind"], each["pattern"].split("@")[0], each["root"]["name"]) for each in run["steps"]}
    assert (in_pass, f"STEP_KIND_{kind}", pattern, op) in steps
    assert find_unaccounted(run) is None
    for shown in ("--diff", "--ir"):
        assert len(server.json("trace", "show", "last", shown)["steps"]) == len(run["steps"])


def test_the_patterns_of_a_transform_script_are_steps(server, folder):
    (folder / "script.mlir").write_text("""module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
        %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
        transform.apply_patterns to %f { transform.apply_patterns.canonicalization } : !transform.any_op
        transform.yield
      }
    }""")
    server.canon("opt", EXAMPLES / "simplify.mlir", f"--transform-script={folder}/script.mlir", check=True)
    [step] = server.json("trace", "show", "last", "--pattern=AddIAddConstant")["steps"]
    assert step["pass"] == "transform-interpreter"


@pytest.mark.parametrize("pipeline", [TOSA_TO_LLVM, WITHOUT_MERGING], ids=["whole", "without merging"])
def test_origins_agree_with_mlir_opts_locations_and_need_none(server, pipeline):
    tally = check_origins(server, TOSA_MODEL, pipeline)
    assert tally.located > 100 and (tally.missing, tally.unknown, tally.unstable) == (0, 0, 0)
    assert pipeline == TOSA_TO_LLVM or tally.downstream == 0


def test_an_origin_says_whether_it_was_recorded_or_inferred(server):
    def origins(text, *flags, stdin):
        output = server.canon("opt", *flags, stdin=stdin, check=True).stdout
        [ancestry] = server.json("trace", "why", "last", line_of(output, text))["ancestries"]
        return {(each["op"]["name"], each["inferred"]) for each in ancestry["origins"]}

    assert origins(b"llvm.store", *TO_LLVM, stdin=CALLED_LOOP) == {("affine.store", False)}
    [descent] = server.json("trace", "fate", "last", "2")["descents"]
    assert (descent["fate"], descent["inferred"]) == ("OP_FATE_ABSORBED", False)
    assert origins(b"arith.addf", "--inline", stdin=CALLED_LOOP) == {("arith.addf", False), ("func.call", True)}

    bufferize = "--pass-pipeline=" + TOSA_TO_LLVM[: TOSA_TO_LLVM.index("{")] + ")"
    assert {inferred for _, inferred in origins(b"memref.alloc", bufferize, stdin=TOSA_MODEL)} == {True}
    assert b"inferred" in server.canon("trace", "fate", "last", "3").stdout


@pytest.mark.parametrize("op, result", [("arith.muli", b"arith.muli"), ("arith.addi", b"arith.constant 4")])
def test_an_op_that_the_inliner_moves_stands_for_its_call_whatever_happens_next(server, op, result):
    text = f"""func.func private @callee(%x: i32) -> i32 {{
      %two = arith.constant 2 : i32
      %y = {op} %x, %two : i32
      return %y : i32
    }}
    func.func @caller(%a: i32) -> (i32, i32) {{
      %two = arith.constant 2 : i32
      %y = call @callee({"%a" if op == "arith.muli" else "%two"}) : (i32) -> i32
      return %y, %two : i32, i32
    }}"""
    output = server.canon("opt", "--inline", stdin=text.encode(), check=True).stdout
    [ancestry] = server.json("trace", "why", "last", line_of(output, result))["ancestries"]
    assert {(op, False), ("func.call", True)} <= {(it["op"]["name"], it["inferred"]) for it in ancestry["origins"]}


def test_an_op_that_a_pass_changes_in_place_names_that_pass(server):
    text = CALLED_LOOP.replace(b"0 to 8", b"2 to 8")
    output = server.canon("opt", "--affine-loop-normalize", stdin=text, check=True).stdout
    [ancestry] = server.json("trace", "why", "last", line_of(output, b"affine.for"))["ancestries"]
    assert [(it["reason"], it["pass"]) for it in ancestry["origins"]] == [("REASON_MODIFIED", "affine-loop-normalize")]


def test_where_nothing_leads_to_an_origin_the_trace_says_so(server):
    text = b"""func.func @f(%m: memref<?xf32>, %i: index) -> f32 {
      %v = memref.load %m[%i] : memref<?xf32>
      return %v : f32
    }"""
    output = server.canon("opt", "--strip-debuginfo", "--generate-runtime-verification", stdin=text).stdout
    assert b"not known" in server.canon("trace", "why", "last", line_of(output, b"cf.assert")).stdout
    [check] = [each for each in export(server)["ops"] if each["op"]["name"] == "cf.assert"]
    assert (check["origins"], check["originUnknown"]) == ([], True)
    [descent] = server.json("trace", "fate", "last", "1")["descents"]
    assert [op["name"] for op in descent["descendants"]] == ["func.func"]


def test_fused_locations_keep_what_the_passes_have_right(server):
    flags = ("--inline", *TO_LLVM, "--mlir-print-debuginfo", "--mlir-print-local-scope")
    ours = server.canon("opt", *flags, "--locations=fused", stdin=CALLED_LOOP)
    theirs = mlir_opt(*flags, stdin=CALLED_LOOP)
    for op in (b"llvm.fadd", b"llvm.store"):
        [line] = [each for each in theirs.stdout.split(b"\n") if op in each]
        assert line in ours.stdout.split(b"\n")


def test_a_pattern_can_be_disabled_and_profiled_in_any_pass(server):
    flags = ("opt", "--arith-unsigned-when-equivalent", "--inline")
    profile = server.json(*flags, "--profile-patterns", stdin=UNSIGNED)["trace"]["profile"]
    assert {each["pattern"]: each["successes"] for each in profile}["ConvertOpToUnsigned@arith.divsi"] == "1"

    result = server.canon(*flags, "--disable-patterns=ConvertOpToUnsigned,fold:arith.addi", stdin=UNSIGNED + ADD_ZERO)
    assert result.stderr == b"" and b"arith.divsi" in result.stdout and b"arith.addi" in result.stdout
    result = server.canon(*flags, "--disable-patterns=ConvertOpToUnsigend", stdin=UNSIGNED)
    assert b"warning: disable-patterns: 'ConvertOpToUnsigend' matched nothing" in result.stderr


@pytest.mark.parametrize("flags", [("--inline", *TO_LLVM), ("--cse", "--convert-vector-to-llvm", "--sccp")])
def test_a_run_can_stop_after_any_step(server, flags):
    text = CALLED_LOOP + CONSTANT_BRANCH
    whole = server.canon("opt", *flags, stdin=text, check=True).stdout
    steps = server.json("trace", "show", "last", "--ir")["steps"]
    committed = mlir_opt(stdin=text).stdout
    for step, later in zip(steps, [*steps[1:], None]):
        result = server.canon("opt", *flags, f"--stop-after-step={step['number']}", stdin=text)
        assert (result.returncode, result.stderr) == (0, b"")
        run = export(server)
        assert len(run["steps"]) == step["number"] and find_unaccounted(run) is None
        if run["steps"][-1]["rolledBack"]:  # It is in the middle of a conversion.
            assert result.stdout == committed
        else:
            committed = result.stdout
            assert result.stdout.decode().strip() == step["irAfter"].strip()
            assert later is None or later["irBefore"] == step["irAfter"]
    assert committed == whole


def test_bisect_names_a_pattern_inside_a_pass(server):
    result = server.canon("bisect", EXAMPLES / "simplify.mlir", "--cse", "--inline", "--test=! grep -q 'constant 7'")
    assert b"in inline/canonicalize: pattern AddIAddConstant" in result.stdout
    assert b"to disable it: --disable-patterns=AddIAddConstant" in result.stdout
