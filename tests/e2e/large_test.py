"""Modules that are large enough for the parallel path."""

import os

import pytest

from tests.support.modules import add_chain, faulty, many_functions
from tests.support.programs import BIN, mlir_opt, running_server

FUNCTIONS = many_functions(40, 100)


def use_one_core():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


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

    with running_server(preexec_fn=use_one_core) as one_core:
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


@pytest.mark.parametrize("between", [b" ", b"\n  "], ids=["one line", "indented"])
@pytest.mark.parametrize("at", [0, 200, 400])
def test_keeps_a_block_of_resources_however_it_is_laid_out(server, between, at):
    block = between.join([b"{-#", b'external_resources: { notes: { key: "kept" } }', b"#-}\n"])
    text = many_functions(400, 10)
    start = text.find(b"func.func @f%d(" % at) if at < 400 else len(text)
    text = text[:start] + block + text[start:]
    output = server.canon("opt", "--canonicalize", stdin=text).stdout
    assert b'key: "kept"' in output and output == mlir_opt("--canonicalize", stdin=text).stdout


def test_functions_are_rewritten_apart_only_if_all_dialects_allow_it(folder):
    # Whether the pattern runs before or after the second iteration decides how many ops it sees in the first function.
    settling = b"""func.func @settling(%x: i1) {
      cf.br ^next(%x : i1)
    ^next(%unused: i1):
      %true = arith.constant true
      %again = arith.xori %x, %true : i1
      cf.cond_br %x, ^next(%again : i1), ^end
    ^end:
      return
    }
    """
    text = settling + b"func.func @reader() {\n" + faulty("peek", 'function = "settling"') + b"return\n}\n" + FUNCTIONS
    plugin = f"--load-dialect-plugin={BIN}/core/testing/faulty.so"
    expected = mlir_opt(plugin, "--canonicalize", stdin=text, check=True).stdout
    # The flag is a false promise here, so the difference shows that it takes effect. One core fixes the order.
    for flags, is_right in ((["--function-local-dialects=faulty"], False), ([], True)):
        with running_server(plugin, f"--data-dir={folder}", *flags, preexec_fn=use_one_core) as server:
            assert (server.canon("opt", "--canonicalize", stdin=text, check=True).stdout == expected) == is_right
