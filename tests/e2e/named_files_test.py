"""The files that mlir-opt's flags name travel with the request and the response."""

import re
import shutil

import pytest

from tests.support.programs import mlir_opt

MODULE = b"""\
module @outer {
  module @inner {
    func.func @f(%x: i32) -> i32 {
      %zero = arith.constant 0 : i32
      %sum = arith.addi %x, %zero : i32
      return %sum : i32
    }
  }
}
"""
LIBRARY = b"""\
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    transform.apply_registered_pass "canonicalize" to %root : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
"""
DIALECT = b"irdl.dialect @lamp {\n  irdl.operation @on {\n  }\n}\n"
CRASH = "--pass-pipeline=builtin.module(builtin.module(cse,test-pass-crash))"
INVALID = "--pass-pipeline=builtin.module(func.func(test-pass-create-invalid-ir{emit-invalid-ir=true}))"
REPRODUCER = "--mlir-pass-pipeline-crash-reproducer=written"


def outcome(result, folder):
    """Returns all that a command has left, and empties the folder."""
    def steady(text):
        return re.sub(rb"thread [^]]*", b"", text)

    files = {str(each.relative_to(folder)): steady(each.read_bytes()) for each in folder.rglob("*") if each.is_file()}
    shutil.rmtree(folder)
    folder.mkdir()
    return result.returncode, steady(result.stdout), steady(result.stderr), files


@pytest.mark.parametrize(
    "flags, is_traced",
    [
        ("--cse --mlir-generate-reproducer written", True),
        ("--canonicalize --log-actions-to=written", True),
        ("--canonicalize --log-actions-to=- --log-mlir-actions-filter=<stdin>:3 -o written", True),
        ("--cse --canonicalize --mlir-print-ir-after-all --mlir-print-ir-tree-dir=./written/", True),
        (f"--test-pass-failure {REPRODUCER}", True),
        (f"{INVALID} {REPRODUCER}", True),
        (f"{CRASH} {REPRODUCER}", False),
        (f"{CRASH} {REPRODUCER} --mlir-pass-pipeline-local-reproducer", False),
    ],
)
def test_writes_what_mlir_opt_writes(server, folder, flags, is_traced):
    text = MODULE + b"func.func @g() {\n  return\n}\n"
    arguments = [*flags.split(), "--mlir-disable-threading"]
    expected = outcome(mlir_opt(*arguments, stdin=text, cwd=folder), folder)
    assert expected[-1]
    # The second answer comes from the cache.
    for _ in range(2):
        status, stdout, stderr, files = outcome(server.canon("opt", *arguments, stdin=text, cwd=folder), folder)
        stderr, warnings = re.subn(rb"canon: warning: .*MLIR ran by itself.*\n", b"", stderr)
        assert (status, stdout, stderr, files) == expected and warnings == (not is_traced)


def test_no_crash_leaves_no_reproducer_and_a_trace(server, folder):
    assert server.json("opt", "--canonicalize", REPRODUCER, stdin=MODULE, cwd=folder)["runId"]
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize(
    "text, named, flags",
    [
        (b'"lamp.on"() : () -> ()\n', DIALECT, "--irdl-file named.mlir"),
        (MODULE, LIBRARY, "--transform-preload-library=transform-library-paths=named.mlir --transform-interpreter"),
        (MODULE, LIBRARY, "--pass-pipeline=builtin.module(transform-preload-library{transform-library-paths=named.mlir}"
                          ",transform-interpreter)"),
    ],
)
def test_reads_what_mlir_opt_reads(server, folder, text, named, flags):
    for contents, status in ((named, 0), (b"not MLIR", 1)):
        (folder / "named.mlir").write_bytes(contents)
        expected = mlir_opt(*flags.split(), stdin=text, cwd=folder)
        result = server.canon("opt", *flags.split(), stdin=text, cwd=folder)
        assert (result.returncode, result.stdout) == (expected.returncode, expected.stdout)
        assert result.returncode == status
        if status == 0:
            (folder / "named.mlir").unlink()
            server.canon("trace", "show", "last", "--diff", check=True)
        else:
            assert b"named.mlir:1:1: error" in result.stderr


def test_a_batch_refuses_a_flag_that_writes(server, folder):
    (folder / "a.mlir").write_bytes(MODULE)
    result = server.canon("batch", "--out-dir=out", "--mlir-generate-reproducer=x", "a.mlir", cwd=folder)
    assert result.returncode == 1 and b"only `canon opt` takes it" in result.stderr
