"""Pass pipelines, their traces, and --verify-diagnostics."""

import pytest

from tests.support.modules import ADD_ZERO, CALLED_LOOP, DYNAMIC_XOR, SELF_FEEDING, UNRANKED_SUB, many_functions
from tests.support.programs import mlir_opt

TWICE = b"""func.func @zero(%a: i32, %b: i32) -> i32 {
  %one = arith.addi %a, %b : i32
  %left = arith.muli %one, %b : i32
  %other = arith.addi %a, %b : i32
  %right = arith.muli %other, %b : i32
  %none = arith.xori %left, %right : i32
  return %none : i32
}
"""

ROUND = ("--canonicalize", "--cse", "--canonicalize")


def input_lines(server, line):
    [ancestry] = server.json("trace", "why", "last", str(line))["ancestries"]
    return {(each["op"]["input"]["line"], each["reason"], each["pattern"]) for each in ancestry["origins"]}


@pytest.mark.parametrize(
    "flags",
    [
        ROUND,
        ["-cse", "-canonicalize=top-down=false max-iterations=1", "--mlir-print-debuginfo"],
        ["--inline", "--symbol-dce", "--affine-loop-invariant-code-motion", "--affine-loop-unroll=unroll-factor=2"],
        ["--pass-pipeline=builtin.module(func.func(cse, canonicalize{region-simplify=aggressive}),sccp)"],
        ["-p", "any(any(canonicalize),inline{default-pipeline=cse})"],
        ["-p=builtin.module(cse)", "--verify-each"],
        ["--pass-pipeline", "builtin.module()"],
        ["--lower-affine", "--convert-scf-to-cf", "--canonicalize", "--convert-to-llvm", "--emit-bytecode"],
        ["--lower-affine", "--generate-runtime-verification", "--canonicalize"],
        ["--pass-pipeline=func.func(cse)"],
    ],
)
def test_gives_what_mlir_opt_gives_and_can_replay_it(server, folder, flags):
    (folder / "in.mlir").write_bytes(TWICE + CALLED_LOOP + ADD_ZERO)
    ours, theirs = server.canon("opt", *flags, "in.mlir", cwd=folder), mlir_opt(*flags, "in.mlir", cwd=folder)
    assert (ours.returncode, ours.stdout) == (theirs.returncode, theirs.stdout)
    server.canon("trace", "show", "last", "--diff", check=True)


def test_origins_carry_across_cse(server):
    assert b"arith.constant 0" in server.canon("opt", *ROUND, stdin=TWICE).stdout
    assert {line for line, _, _ in input_lines(server, 3)} == {2, 3, 4, 5, 6}
    assert {(4, "REASON_MERGED", "cse"), (5, "REASON_MERGED", "cse")} <= input_lines(server, 3)
    first = server.json("trace", "show", "last", "--diff")["steps"][0]
    assert (first["kind"], first["pattern"], len(first["erased"])) == ("STEP_KIND_PASS", "cse", 2)
    assert "- %other = arith.addi" in first["diff"] and "+ %none = arith.xori %left, %left" in first["diff"]


def test_origins_carry_across_inlining_and_lowering(server):
    output = server.canon("opt", "--inline", "--lower-affine", stdin=CALLED_LOOP).stdout.decode().splitlines()
    for op, line in (("arith.addf", 2), ("memref.store", 8), ("scf.for", 6)):
        [number] = [number for number, text in enumerate(output, start=1) if op in text]
        assert line in {each[0] for each in input_lines(server, number)}


def test_constants_that_a_pass_rebuilds_keep_their_own_origins(server):
    text = b"""func.func @f() -> (i8, i8, i8) {
      %three = arith.constant 3 : i8
      %four = arith.constant 4 : i8
      %seven = arith.addi %three, %four : i8
      return %three, %four, %seven : i8, i8, i8
    }"""
    for _ in range(10):
        output = server.canon("opt", "--sccp", "--no-cache", stdin=text).stdout.decode().splitlines()
        for value, line in ((3, 2), (4, 3), (7, 4)):
            [number] = [number for number, each in enumerate(output, start=1) if f"constant {value}" in each]
            assert {each[0] for each in input_lines(server, number)} == {line}


def test_ops_that_share_a_location_keep_their_identity_when_one_moves(server):
    server.canon("opt", "--loop-invariant-code-motion", stdin=b"""func.func @f(%n: index, %m: memref<?xindex>) {
      affine.for %i = 0 to 8 {
        %varies = arith.addi %i, %n : index loc("m.py":1:1)
        %stays = arith.addi %n, %n : index loc("m.py":1:1)
        memref.store %stays, %m[%varies] : memref<?xindex>
      }
      return
    }""")
    assert {each[0] for each in input_lines(server, 3)} == {4}


def test_a_pass_that_changes_nothing_is_a_step_but_no_change(server):
    summary = server.json("opt", "--cse", "--symbol-dce", stdin=ADD_ZERO)["summary"]
    assert (summary["steps"], summary["changed"]) == ("2", False)


def test_a_pass_that_only_points_an_operand_at_another_block_is_a_change(server, folder):
    (folder / "in.mlir").write_text("""func.func @f(%n: index, %first: tensor<?xi8>, %sizes: memref<index>, %v: i8) {
      %zero = arith.constant 0 : index
      %last = scf.for %i = %zero to %n step %n iter_args(%now = %first) -> tensor<?xi8> {
        %size = tensor.dim %now, %zero : tensor<?xi8>
        memref.store %size, %sizes[] : memref<index>
        scf.yield %now : tensor<?xi8>
      }
      return
    }""")
    result = server.canon("batch", "--check", "--scf-for-loop-canonicalization", "in.mlir", cwd=folder)
    assert (result.returncode, result.stdout) == (1, b"in.mlir\n")


@pytest.mark.parametrize("flags", [["--sccp"], ["--strip-debuginfo", "--inline"], ["--convert-to-llvm", "--cse"]])
def test_one_request_has_one_trace_whatever_its_worker_did_before(server, flags):
    def trace(earlier_work):
        server.canon("opt", "--no-cache", "--cse", stdin=many_functions(earlier_work, 7), check=True)
        arguments = ("--no-cache", "--trace-out=/dev/stdout", "-o", "/dev/null", *flags)
        return server.canon("opt", *arguments, stdin=many_functions(5, 40), check=True).stdout

    assert len({trace(earlier_work) for earlier_work in range(8)}) == 1


def test_bisect_names_a_pass(server, folder):
    (folder / "in.mlir").write_bytes(TWICE)
    result = server.canon("bisect", folder / "in.mlir", *ROUND, "--test=test $(grep -c arith.muli) = 2")
    assert b"step 1: pass cse" in result.stdout and b"take cse out" in result.stdout


@pytest.mark.parametrize("text", [DYNAMIC_XOR, SELF_FEEDING, UNRANKED_SUB])
def test_a_canonicalize_in_a_pipeline_is_recovered_from(server, text):
    result = server.canon("opt", "--pass-pipeline=builtin.module(cse,func.func(canonicalize),canonicalize,symbol-dce)",
                          stdin=TWICE + text)
    assert result.returncode == 0 and b"warning: left out" in result.stderr
    assert b"arith.muli" not in mlir_opt(stdin=result.stdout, check=True).stdout


SCRIPT = b"""module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_registered_pass "snapshot-op-locations" to %f : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
"""


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--csee"], b"no pass or flag 'csee'; the nearest pass is 'cse'"),
        (["--gpu-module-to-binary"], b"is not available: it starts programs"),
        (["--transform-preload-library=transform-library-paths=x"], b"--transform-script"),
        (["--composite-fixed-point-pass=pipeline=snapshot-op-locations"], b"is not available: it writes a file"),
        (["--transform-interpreter"], b"'snapshot-op-locations' is not available"),
        (["--cse=nope=1"], b"cannot add the pass 'cse'"),
        (["--cse", "--canonicalize=disable-patterns=Nope"], b"'Nope' matches nothing"),
        (["--cse", "--pass-pipeline=any(cse)"], b"can't be used with individual pass options"),
        (["--pass-pipeline=builtin.module(cse"], b"at its end: encountered unbalanced parentheses"),
        (["--pass-pipeline=builtin.module(affine-loop-unroll-jam,tosa-to-linalg)"], b"error"),
        (["--pass-pipeline=" + "a(" * 5000], b"nest too deeply"),
        (["--cse", "--pdl-patterns=/dev/null"], b"need the pass canonicalize"),
        (["--load-pass-plugin=x.so"], b"a request cannot name a plugin"),
    ],
)
def test_refuses_clearly(server, flags, message):
    result = server.canon("opt", *flags, stdin=ADD_ZERO + SCRIPT)
    assert (result.returncode, result.stdout) == (1, b"") and message in result.stderr


def test_a_module_whose_script_runs_a_denied_pass_fails_alone(server, folder):
    (folder / "bad.mlir").write_bytes(ADD_ZERO + SCRIPT)
    (folder / "good.mlir").write_bytes(ADD_ZERO + SCRIPT.replace(b"snapshot-op-locations", b"cse"))
    summary = server.json("batch", "--check", "--transform-interpreter", ".", cwd=folder)
    assert (summary["failedInputs"], summary["unchanged"]) == (["./bad.mlir"], 1)


def test_lists_the_passes_on_offer(server):
    names = {each["name"] for each in server.json("passes")["passes"]}
    assert {"canonicalize", "cse", "one-shot-bufferize", "buffer-deallocation-pipeline", "convert-to-llvm"} <= names
    assert not names & {"snapshot-op-locations", "gpu-module-to-binary", "help"}


@pytest.mark.parametrize(
    "text",
    [
        b"// expected-error@+1 {{custom op 'oops' is unknown}}\noops\n// -----\n" + ADD_ZERO,
        b"// expected-error@below {{something else}}\noops\n",
        b"func.func @f() -> i1 {\n  return // expected-error-re {{has {{[0-9]+}} operands}}\n}\n",
        b"func.func private @f() // expected-note {{see existing}}\n"
        b"func.func private @f() // expected-error {{redef}}\n",
        b"func.func private @f()\nfunc.func private @f() // expected-error {{redef}}\n",
        b"// expected-remark@+1 {{never}}\n" + ADD_ZERO,
        b"// expected-error@unknown {{has 0 operands}}\n\nfunc.func @f() -> i1 { return loc(unknown) }\n",
        b'func.func @f() -> i1 { return loc("elsewhere":1:1) }\n',
        b"// expected-error@+1 {{could not find a nested named sequence}}\nmodule {}\n",
    ],
)
@pytest.mark.parametrize("level", ["", "=only-expected"])
def test_verifies_diagnostics_as_mlir_opt_does(server, folder, text, level):
    (folder / "in.mlir").write_bytes(text)
    for one_pass in ("--canonicalize=max-iterations=1", "--transform-interpreter"):
        flags = ("in.mlir", one_pass, "--split-input-file", "--verify-diagnostics" + level)
        ours, theirs = server.canon("opt", *flags, cwd=folder), mlir_opt(*flags, cwd=folder)
        assert (ours.returncode, ours.stdout) == (theirs.returncode, theirs.stdout)
        for said in (b"was not produced", b"unexpected error", b"unexpected note"):
            assert ours.stderr.count(said) == theirs.stderr.count(said)
