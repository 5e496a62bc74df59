"""Modules that are large enough for the engine's shortcuts."""

import os

import pytest

from tests.support.modules import add_chain, many_functions
from tests.support.programs import mlir_opt, running_server

FUNCTIONS = many_functions(40, 100)


@pytest.mark.parametrize("flags", [[], ["--mlir-print-debuginfo"], ["--emit-bytecode"], ["--cse"]])
def test_gives_mlir_opts_bytes_and_loses_no_worker(server, flags):
    workers = server.workers()
    printed = mlir_opt(stdin=many_functions(80, 100)).stdout
    for text in (FUNCTIONS, printed, mlir_opt("--emit-bytecode", stdin=many_functions(100, 100)).stdout):
        result = server.canon("opt", "--canonicalize", *flags, stdin=text)
        assert (result.stdout, result.stderr) == (mlir_opt("--canonicalize", *flags, stdin=text).stdout, b"")
    assert set(workers) <= set(server.workers())


@pytest.mark.parametrize("text", [FUNCTIONS, add_chain(4000)], ids=["functions", "chain"])
def test_the_trace_is_the_same_on_one_core_and_replays(server, folder, text):
    def trace(server):
        server.canon("opt", "--canonicalize", f"--trace-out={folder}/trace", stdin=text, check=True)
        return (folder / "trace").read_bytes()

    with running_server(preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])) as one_core:
        assert trace(one_core) == trace(server)
    last_step = server.json("trace", "list")["runs"][0]["summary"]["steps"]
    assert server.json("trace", "show", "last", f"--step={last_step}", "--diff")["steps"][0]["diff"]


def test_an_error_far_down_is_mlir_opts(server):
    text = FUNCTIONS.replace(b"func.func @f30(%a", b"func.func @f30(%x")
    result = server.canon("opt", "--canonicalize", stdin=text)
    assert result.returncode == 1
    assert result.stderr.splitlines()[0] == mlir_opt(stdin=text).stderr.splitlines()[0]


def test_fusions_that_the_response_omits_are_stored(server):
    server.canon("opt", "--canonicalize", stdin=FUNCTIONS, check=True)
    stored = server.json("trace", "fusions", "last")["fusions"]
    assert stored[:10] == server.json("opt", "--canonicalize", stdin=FUNCTIONS)["trace"]["fusions"][:10] != []
