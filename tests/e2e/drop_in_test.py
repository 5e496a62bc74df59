"""canon-opt takes mlir-opt's flags, and gives what mlir-opt gives on both streams."""

import os
import re
from pathlib import Path

import grpc
import pytest

from tests.support.lowering import TOSA_TO_LLVM
from tests.support.modules import CALLED_LOOP, TOSA_MODEL
from tests.support.programs import CANON, CANON_OPT, ROOT, mlir_opt, run, running_server
from tests.support.stubs import load

MODULE = b"""\
func.func @f(%x: i32 loc("x"), %c: i1) -> (i32, tensor<4xi8>) {
  %zero = arith.constant 0 : i32
  %table = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi8>
  %sum = arith.addi %x, %zero : i32
  %a = arith.muli %sum, %sum : i32 loc("square")
  %b = arith.muli %sum, %sum : i32
  %r = arith.select %c, %a, %b : i32
  return %r, %table : i32, tensor<4xi8>
}
"""
CHAIN = b"""\
func.func @f(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %a = arith.addi %x, %one : i32
  %b = arith.addi %a, %one : i32
  return %b : i32
}
"""
BROKEN = b"func.func @g() -> i32 {\n  return\n}\n"
PRINTING = b"""\
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.print {name = "first"}
    transform.debug.emit_remark_at %root, "between" : !transform.any_op
    transform.yield
  }
}
"""
INVALID = "--pass-pipeline=builtin.module(func.func(test-pass-create-invalid-ir{emit-invalid-ir=true}))"
REPRODUCER = MODULE + b"""\
{-# external_resources: { mlir_reproducer: { pipeline: "builtin.module(cse)", disable_threading: true } } #-}
"""


def streams(result):
    return result.returncode, result.stdout, result.stderr


@pytest.fixture
def own_server(folder):
    """The environment for a per-user server, which alone can fall back on the real tool."""
    environment = {**os.environ, "XDG_RUNTIME_DIR": str(folder), "XDG_DATA_HOME": str(folder)}
    yield environment
    run(CANON, "stop", env=environment)


SERVED = [
    (MODULE, "--cse --canonicalize --dump-pass-pipeline"),
    (MODULE, "--cse --verify-roundtrip"),
    (MODULE, "--cse --verify-each=false"),
    (MODULE, "--emit-bytecode --emit-bytecode-version=1 --elide-resource-data-from-bytecode"),
    (MODULE, "--canonicalize --mlir-pretty-debuginfo --mlir-print-debuginfo"),
    (MODULE, "--mlir-print-assume-verified --mlir-print-unique-ssa-ids --mlir-print-value-users"),
    (MODULE, "--mlir-print-elementsattrs-with-hex-if-larger 2 --mlir-use-nameloc-as-prefix"),
    (MODULE, "--mlir-print-skip-regions --mlir-print-elementsattrs-with-hex-if-larger -1"),
    (MODULE, f"{INVALID} --verify-each=false"),
    (MODULE, "--cse --canonicalize --mlir-print-ir-after=cse --mlir-print-ir-before=canonicalize"),
    (MODULE, "--cse --cse --mlir-print-ir-after-all --mlir-print-ir-after-change"),
    (MODULE, "--pass-pipeline=builtin.module(func.func(cse)) --mlir-print-ir-before-all --mlir-print-ir-module-scope"),
    (MODULE, "--test-pass-failure --mlir-print-ir-after-failure"),
    (MODULE, "--cse --mlir-pass-statistics --mlir-pass-statistics-display=list"),
    (MODULE, "--no-implicit-module --pass-pipeline=func.func(canonicalize{top-down=false})"),
    (MODULE, "--test-remark --remarks-filter=.* --remark-policy=all"),
    (MODULE, "--test-remark --remarks-filter-passed=.* --remarks-filter-missed=.* --remarks-filter-failed=.*"),
    (MODULE, "--test-remark --remarks-filter-analyse=.* --mlir-diagnostic-verbosity-level=errors"),
    (MODULE, "--print-op-stats --print-ir --view-op-graph"),
    (MODULE, "--test-print-nesting"),
    (MODULE, "--print-ir --mlir-print-debuginfo --mlir-elide-elementsattrs-if-larger=1"),
    (b"func.func @f(%m: memref<?xi8>, %i: index) {\n  memref.load %m[%i] : memref<?xi8>\n  return\n}\n",
     "--generate-runtime-verification --mlir-print-debuginfo"),
    (b"func.func @idle() {\n  return\n}\n", "--cse --mlir-print-ir-after-all --mlir-print-ir-after-change"),
    (MODULE, f"{INVALID} --mlir-print-ir-after-failure"),
    (MODULE.replace(b'loc("square")', b"loc(unknown)"), "--cse --mlir-print-debuginfo"),
    (REPRODUCER, "--run-reproducer"),
    (MODULE, "--canonicalize --cse --mlir-debug-counter=pass-execution-skip=1 --mlir-print-debug-counter"),
    (CHAIN, "--canonicalize --mlir-debug-counter=apply-pattern-skip=1,apply-pattern-count=2"),
    (BROKEN, "--mlir-print-op-on-diagnostic=false"),
    (BROKEN, "--mlir-disable-diagnostic-notes"),
    (MODULE + b"// -----\n" + BROKEN + b"// -----\n" + MODULE, "--split-input-file --cse --verify-roundtrip"),
    (BROKEN, "--verify-diagnostics --verify-roundtrip"),
    (PRINTING + b"// -----\n" + PRINTING, "--split-input-file --transform-interpreter"),
    (PRINTING + b"// -----\n" + PRINTING, "--split-input-file --transform-interpreter --verify-roundtrip"),
]


@pytest.mark.parametrize("text, flags", SERVED, ids=[flags for _, flags in SERVED])
def test_gives_what_mlir_opt_gives(server, text, flags):
    expected = mlir_opt(*flags.split(), "--mlir-disable-threading", stdin=text)
    assert expected.stdout or expected.stderr
    assert streams(server.canon("opt", *flags.split(), stdin=text)) == streams(expected)


def test_why_not_names_a_debug_counter(server):
    server.canon("opt", "--canonicalize", "--mlir-debug-counter=apply-pattern-count=0", stdin=CHAIN, check=True)
    assert b"such as a debug counter, skipped it" in server.canon("trace", "why-not", "last", "4", check=True).stdout


def test_times_are_measured_each_time(server):
    flags = ["--cse", "--mlir-timing", "--mlir-timing-display=list", "--mlir-output-format=json"]
    assert b'"name": "CSE"' in server.canon("opt", *flags, stdin=MODULE).stderr
    assert not server.json("opt", *flags, stdin=MODULE)["summary"]["cached"]


def test_a_flag_leaves_nothing_behind_in_the_server():
    with running_server("--workers=1", "--no-cache") as server:
        for flags in ([], ["--mlir-print-value-users"], [], ["--mlir-print-skip-regions"], ["--cse"]):
            assert server.canon("opt", *flags, stdin=MODULE).stdout == mlir_opt(*flags, stdin=MODULE).stdout


def test_a_worker_outlives_a_pipeline_of_mlirs_own_passes():
    with running_server("--workers=1", "--no-cache") as server:
        workers = server.workers()
        for text in (MODULE, TOSA_MODEL, CALLED_LOOP, TOSA_MODEL):
            server.canon("opt", f"--pass-pipeline={TOSA_TO_LLVM}", stdin=text, check=True)
        assert server.workers() == workers
        # The globals of a pass outside libMLIR are not watched.
        server.canon("opt", "--test-print-nesting", stdin=MODULE, check=True)
        assert workers[0] not in server.workers()


def test_a_counter_in_a_pass_starts_anew_for_each_request():
    text = b'func.func @f(%c: i1) {\n  cf.assert %c, "a"\n  cf.assert %c, "b"\n  return\n}\n'
    expected = mlir_opt("--convert-to-llvm", stdin=text).stdout
    assert b"@assert_msg_0" in expected
    with running_server("--workers=1", "--no-cache") as server:
        for _ in range(2):
            assert server.canon("opt", "--convert-to-llvm", stdin=text).stdout == expected
        assert server.canon("trace", "show", "last", "--diff").returncode == 0


@pytest.mark.parametrize("flag", ["--verify-roundtrip", "--mlir-print-ir-after-all"])
def test_a_flag_changes_no_answer_of_the_trace(server, flag):
    text = b"// -----\n".join([MODULE, BROKEN, MODULE.replace(b"@f", b"@other"), MODULE])

    def answers(*flags):
        result = server.canon("opt", "--split-input-file", "--canonicalize", *flags, stdin=text)
        asked = [("why", at) for at, line in enumerate(result.stdout.splitlines(), 1) if b"arith.muli" in line]
        asked += [("fate", at) for at, line in enumerate(text.splitlines(), 1) if b"arith.addi" in line]
        assert len(asked) == 9
        found = [server.canon("trace", query, "last", str(line), check=True).stdout for query, line in asked]
        # MLIR's canonicalizer has a last step of its own, so the steps are numbered in another way.
        return [re.findall(rb"(?:in|out)put line \d+:? +\S+", each) or pytest.fail(each) for each in found]

    assert answers(flag) == answers()
    server.canon("opt", "--split-input-file", "--canonicalize", flag, stdin=text)
    assert b"%sum = arith.addi %x, %zero" in server.canon("trace", "show", "last", "--diff", check=True).stdout


def test_a_pass_that_crashes_under_a_flag_fails_only_its_module(server):
    healthy = b"func.func @healthy() {\n  return\n}\n"
    text = b"// -----\n".join([healthy, b"module {\n  module @crashes {}\n}\n", healthy])
    flags = ["--split-input-file", "--pass-pipeline=builtin.module(builtin.module(test-pass-crash))"]
    result = server.canon("opt", *flags, "--verify-roundtrip", stdin=text)
    assert (result.stdout.count(b"@healthy"), result.stderr.count(b"crashed")) == (2, 1)
    assert streams(result) == streams(server.canon("opt", *flags, stdin=text))


def test_verify_each_leaves_a_command_our_canonicalizer(server):
    flags = ["--canonicalize=fold=false", "--cse"]
    expected = server.canon("opt", *flags, stdin=MODULE, check=True)
    assert streams(server.canon("opt", *flags, "--verify-each=false", stdin=MODULE)) == streams(expected)


@pytest.mark.parametrize("flag", ["--strict", "--timeout=1m", "--show-summary"])
def test_the_real_tool_drops_no_flag_of_ours(own_server, folder, flag):
    result = run(CANON_OPT, "--info-output-file=written", flag, stdin=MODULE, cwd=folder, env=own_server)
    assert result.returncode == 1 and b"is not available: it writes a file" in result.stderr


def test_a_failure_with_flags_has_its_error_in_the_response(server):
    response = server.json("opt", "--verify-roundtrip", stdin=BROKEN)
    (error,) = response["diagnostics"]
    assert response["outcome"] == "OUTCOME_PARSE_FAILED" and error["isPrinted"] and "func.return" in error["message"]


def test_reads_response_files(server, folder):
    (folder / "in put.mlir").write_bytes(MODULE)
    (folder / "outer").write_bytes(b"\xef\xbb\xbf--canonicalize='top-down=false max-iterations=3'\r\n@inner\r\n")
    (folder / "inner").write_bytes(b'"in put.mlir" -mlir-print-elementsattrs-with-hex-if-larger\n2')
    (folder / "loop").write_bytes(b"@loop")
    arguments = ["--canonicalize=top-down=false max-iterations=3", "--mlir-print-elementsattrs-with-hex-if-larger=2"]
    assert streams(server.canon("opt", "@outer", cwd=folder)) == streams(mlir_opt(*arguments, stdin=MODULE, check=True))
    assert b"names itself" in server.canon("opt", "@loop", cwd=folder).stderr


def test_a_batch_takes_flags(server, folder):
    (folder / "a.mlir").write_bytes(MODULE)
    flags = ["--cse", "--mlir-print-elementsattrs-with-hex-if-larger", "2"]
    server.canon("batch", "--out-dir=out", *flags, "a.mlir", cwd=folder, check=True)
    assert (folder / "out/a.mlir").read_bytes() == mlir_opt(*flags, stdin=MODULE).stdout


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--mlir-timming"], b"the nearest flag is 'mlir-timing'"),
        (["--frobnicate"], b"no pass or flag 'frobnicate'; `canon passes`"),
        (["--mlir-timing-display=round"], b"for the --mlir-timing-display option: Cannot find option named 'round'"),
        (["--mlir-timing-display"], b"needs a value"),
        (["--info-output-file=x"], b"'--info-output-file' is not available: it writes a file"),
        (["--irdl-file=missing"], b"'--irdl-file' is not available: it reads a file"),
        (["--mlir-pass-pipeline-crash-reproducer=x", "--strict"], b"an option that only canond has"),
        (["--show-dialects"], b"'--show-dialects' is not available"),
        (["--pass-pipeline=any(mlir-timing)"], b"'mlir-timing' is a flag, and not a pass"),
        (["--verify-roundtrip", "--canonicalize=fold=false"], b"'--verify-roundtrip' MLIR's own canonicalizer runs"),
        (["--verify-roundtrip", "--canonicalize=disable-patterns=AddIAddConstant"], b"not as 'AddIAddConstant'"),
        (["--verify-roundtrip", "--canonicalize=enable-patterns=dialect:scf"], b"not as 'dialect:scf'"),
        (["--mem2reg=region-simplify=often"], b"'often' is invalid value for boolean argument"),
        (["--cse", "a", "b"], b"only one input"),
    ],
)
def test_refuses_by_name(server, flags, message):
    result = server.canon("opt", *flags, stdin=MODULE)
    assert (result.returncode, result.stdout) == (1, b"") and message in result.stderr


def test_a_server_without_workers_refuses_flags():
    with running_server("--workers=0") as server:
        assert b"needs a server with workers" in server.canon("opt", "--verify-roundtrip", stdin=MODULE).stderr


@pytest.mark.parametrize(
    "flags",
    [
        "--test-remark --remarks-filter=.* --remark-format=yaml --remarks-output-file written",
        "--pass-pipeline=builtin.module(snapshot-op-locations{filename=written}) --mlir-print-debuginfo",
        "--show-dialects",
    ],
)
def test_what_cannot_be_served_runs_the_real_tool(own_server, folder, flags):
    def outcome(result):
        written = folder / "written"
        contents = written.read_bytes() if written.exists() else None
        written.unlink(missing_ok=True)
        return *(re.sub(rb"thread [^]]*", b"", each) for each in (result.stdout, result.stderr)), contents

    arguments = [*flags.split(), "--mlir-disable-threading"]
    expected = outcome(mlir_opt(*arguments, stdin=MODULE, cwd=folder))
    assert outcome(run(CANON_OPT, *arguments, stdin=MODULE, cwd=folder, env=own_server)) == expected


def listed_in_help(pattern):
    return set(re.findall(pattern, mlir_opt("--help-hidden").stdout.decode(), re.MULTILINE))


def describe(server, names):
    messages, _ = load("canon.v1.patterns")
    _, services = load("canon.v1.service")
    with grpc.insecure_channel(server.address) as channel:
        stub = services.CanonServiceStub(channel)
        return [stub.DescribeFlags(messages.DescribeFlagsRequest(names=[name])).flags[0] for name in sorted(names)]


def test_every_flag_and_pass_of_mlir_opt_is_served_or_listed_with_a_reason(server, stubs):
    names = listed_in_help(r"^(?:  |      )--([\w.+-]+)")
    assert {"mlir-timing", "verify-roundtrip", "cse", "test-print-nesting"} <= names
    own = set(re.findall(r"--([\w-]+)", run(CANON_OPT, "--help").stdout.decode())) - {"help-hidden"}
    manual = Path(ROOT, "docs/mlir-opt.md").read_text()
    flags = describe(server, names - own)
    assert [each.name for each in flags if not each.kind] == []
    assert [each.name for each in flags if each.denied_reason and f"`--{each.name}`" not in manual] == []


def test_lists_the_options_of_a_pass(server):
    (mem2reg,) = [each for each in server.json("passes")["passes"] if each["name"] == "mem2reg"]
    assert [each["name"] for each in mem2reg["options"]] == ["region-simplify"]
    assert re.search(rb"^mem2reg .*\n  region-simplify= +Perform", server.canon("passes").stdout, re.MULTILINE)
