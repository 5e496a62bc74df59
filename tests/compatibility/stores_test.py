"""A store of each format that was ever written opens whole."""

import shutil
from pathlib import Path

import pytest

from tests.support.modules import ADD_ZERO
from tests.support.postgres import psql
from tests.support.programs import running_server

STORES = Path(__file__).parent / "stores"


def check_runs(server, steps, large_runs):
    failed, good, *large = server.json("trace", "list")["runs"]
    assert len(large) == large_runs
    for run in large:  # Its record has several frames.
        assert len(server.json("trace", "show", run["runId"], "--diff")["steps"]) == steps
    assert (good["inputName"], good["labels"]) == ("locations.mlir", {"build": "1"})
    assert b"custom op 'oops' is unknown" in server.canon("trace", "show", failed["runId"]).stdout
    assert len(server.json("trace", "show", good["runId"])["steps"]) == int(good["summary"]["steps"]) == steps
    [ancestry] = server.json("trace", "why", good["runId"], "mul")["ancestries"]
    assert [each["op"]["locations"][0]["name"] for each in ancestry["origins"]] == ["mul", "lhs", "rhs"]
    assert server.json("trace", "stats", "--label=build=1")["patterns"][0]["pattern"] == "AddIAddConstant"
    assert server.json("opt", stdin=ADD_ZERO)["runId"] == server.json("trace", "list")["runs"][0]["runId"]


@pytest.mark.parametrize("number, steps, large_runs", [(1, 18, 0), (2, 15, 0), (3, 15, 1)])
def test_sqlite(folder, number, steps, large_runs):
    shutil.copyfile(STORES / f"format-{number}.sqlite", folder / "runs.sqlite")
    with running_server(f"--data-dir={folder}") as server:
        check_runs(server, steps, large_runs)


@pytest.mark.parametrize("number, steps, large_runs", [(3, 15, 1)])
def test_postgresql(postgres, number, steps, large_runs):
    url = postgres.create_database()
    psql(url, (STORES / f"format-{number}.sql").read_text())
    with running_server(f"--store={url}") as server:
        check_runs(server, steps, large_runs)
