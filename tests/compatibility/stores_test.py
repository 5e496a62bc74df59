"""A store of each format that was ever written opens whole."""

import shutil
from pathlib import Path

import pytest

from tests.support.modules import ADD_ZERO
from tests.support.postgres import psql
from tests.support.programs import EXAMPLES, running_server

STORES = Path(__file__).parent / "stores"
SINCE_POSTGRESQL = [(3, 15, [15]), (4, 15, [45]), (5, 15, [45])]


def check_runs(server, steps, large_steps):
    failed, good, *large = server.json("trace", "list")["runs"]
    # A large run's record has several frames, and from format 4 on it has groups. In format 5 it has an index.
    assert [len(server.json("trace", "show", run["runId"], "--diff")["steps"]) for run in large] == large_steps
    assert (good["inputName"], good["labels"]) == ("locations.mlir", {"build": "1"})
    assert b"custom op 'oops' is unknown" in server.canon("trace", "show", failed["runId"]).stdout
    assert len(server.json("trace", "show", good["runId"])["steps"]) == int(good["summary"]["steps"]) == steps
    [ancestry] = server.json("trace", "why", good["runId"], "mul")["ancestries"]
    assert [each["op"]["locations"][0]["name"] for each in ancestry["origins"]] == ["mul", "lhs", "rhs"]
    assert server.json("trace", "stats", "--label=build=1")["patterns"][0]["pattern"] == "AddIAddConstant"
    assert server.json("trace", "list", "--pattern=op:arith.addi", "--label=build=1")["runs"] == [good]
    assert server.json("trace", "fate", good["runId"], "%c")["descents"][0]["op"]["name"] == "arith.muli"
    server.canon("opt", "--canonicalize", "--label=build=2", EXAMPLES / "locations.mlir", check=True)
    assert server.json("trace", "compare", "--base=build=1", "--new=build=2")["commonFiles"] == "1"
    coverage = server.json("trace", "coverage")
    assert int(coverage["runs"]) + int(coverage["olderRuns"]) == 3 + len(large)
    assert server.json("opt", stdin=ADD_ZERO)["runId"] == server.json("trace", "list")["runs"][0]["runId"]


@pytest.mark.parametrize("number, steps, large_steps", [(1, 18, []), (2, 15, []), *SINCE_POSTGRESQL])
def test_sqlite(folder, number, steps, large_steps):
    shutil.copyfile(STORES / f"format-{number}.sqlite", folder / "runs.sqlite")
    with running_server(f"--data-dir={folder}") as server:
        check_runs(server, steps, large_steps)


@pytest.mark.parametrize("number, steps, large_steps", SINCE_POSTGRESQL)
def test_postgresql(postgres, number, steps, large_steps):
    url = postgres.create_database()
    psql(url, (STORES / f"format-{number}.sql").read_text())
    with running_server(f"--store={url}") as server:
        check_runs(server, steps, large_steps)
    assert int(psql(url, "SELECT format FROM canon.store_format")) == 5
