"""A large module is answered in groups of functions, which the cache keeps one by one."""

import json
import random

import pytest

from tests.support.modules import DYNAMIC_XOR, UNRANKED_SUB, many_functions
from tests.support.programs import mlir_opt, running_server, scratch_folder

FUNCTIONS = many_functions(100, 100)
# A module that may have a distinct attribute is taken as a whole.
WHOLE = b"// distinct[\n"
PASSES = ["--canonicalize", "--pass-pipeline=builtin.module(func.func(cse,canonicalize,convert-arith-to-llvm))"]


def answer(server, passes, text, *flags):
    """Returns the output and the trace, and whether they came from groups."""
    before = server.count_in_log("in_groups")
    with scratch_folder() as folder:
        output = server.canon("opt", passes, *flags, f"--trace-out={folder}/trace", stdin=text, check=True).stdout
        trace = json.loads((folder / "trace").read_bytes())
    return (output, trace["ops"], trace["steps"]), server.count_in_log("in_groups") > before


@pytest.mark.parametrize("passes", PASSES)
def test_an_edit_runs_few_groups_again_and_gives_a_fresh_answer(server, passes):
    dice = random.Random(1)
    lines = FUNCTIONS.splitlines(keepends=True)
    server.canon("opt", passes, stdin=FUNCTIONS, check=True)
    for edit in range(3):
        start = dice.choice([index for index, line in enumerate(lines) if line.startswith(b"func.func")])
        lines.insert(start + 1, b"  %%edit%d = arith.constant %d : i32\n\n" % (edit, dice.randrange(9)))
        text = b"".join(lines)
        entries = int(server.json("status")["cache"]["entries"])
        cached, is_grouped = answer(server, passes, text)
        # One entry is the whole answer, and an edit may move a cut.
        assert is_grouped and 2 <= int(server.json("status")["cache"]["entries"]) - entries <= 4
        assert (cached, False) == answer(server, passes, text + WHOLE, "--no-cache")
        assert cached[0] == mlir_opt(passes, stdin=text).stdout


@pytest.mark.parametrize("flags", [["--workers=0"], ["--workers=1"], ["--no-cache"]], ids=str)
def test_any_server_takes_groups_and_replays_them(flags):
    with running_server(*flags) as server:
        (output, _, steps), is_grouped = answer(server, "--canonicalize", FUNCTIONS)
        assert is_grouped and output == mlir_opt("--canonicalize", stdin=FUNCTIONS).stdout
        assert server.json("trace", "show", "last", f"--step={len(steps)}", "--diff")["steps"][0]["diff"]


@pytest.mark.parametrize("faulty", [DYNAMIC_XOR, UNRANKED_SUB, b"func.func @bad() {\n  oops\n}\n"])
def test_a_fault_in_a_group_is_reported_as_in_the_whole(server, faulty):
    one, other = (server.canon("opt", "--canonicalize", stdin=FUNCTIONS + faulty + more) for more in (b"", WHOLE))
    assert (one.returncode, one.stdout, one.stderr) == (other.returncode, other.stdout, other.stderr)
    assert b"<stdin>:%d:" % (FUNCTIONS.count(b"\n") + 2 + (faulty == UNRANKED_SUB)) in one.stderr
