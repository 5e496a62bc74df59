"""The store under a running server: kills, locks, backups, damage and a full disk."""

import os
import resource
import sqlite3
from contextlib import closing

import pytest

from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL, add_chain
from tests.support.programs import running_server


def test_a_run_id_outlives_kill_9(folder):
    ids = []
    for _ in range(3):
        with running_server(f"--data-dir={folder}/data") as server:  # It ends with SIGKILL.
            for run in ids:
                assert "arith.addi" in server.json("trace", "show", run, "--diff")["steps"][0]["diff"]
            ids += [server.json("opt", "--canonicalize", stdin=ADD_ZERO)["runId"] for _ in range(5)]
    assert {path.stat().st_mode & 0o077 for path in folder.rglob("*")} == {0}


def test_a_server_starts_and_reads_while_another_program_holds_the_write_lock(folder):
    with running_server(f"--data-dir={folder}") as server:
        kept = server.json("opt", "--canonicalize", stdin=ADD_ZERO)["runId"]
    with closing(sqlite3.connect(folder / "runs.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        with running_server(f"--data-dir={folder}") as server:
            assert server.json("status")["store"] == str(folder / "runs.sqlite")
            assert server.json("trace", "show", kept)["steps"]
            for complaint in ("database is locked", "database is still locked"):
                response = server.json("opt", "--canonicalize", stdin=ADD_ZERO)
                assert response["summary"]["cached"] and response["trace"]["notStoredReason"].endswith(complaint)
            other.rollback()
            assert server.json("opt", "--canonicalize", stdin=ADD_ZERO)["runId"]


def test_a_backup_has_the_runs_that_are_only_in_the_wal(folder):
    """tests/manual runs the same steps as docs/storage.md writes them."""
    for name in ("live", "killed"):
        (folder / name).mkdir()

    def back_up(name):
        with closing(sqlite3.connect(f"file:{folder}/runs.sqlite?mode=ro", uri=True)) as database:
            database.execute("VACUUM INTO ?", [f"{folder}/{name}/runs.sqlite"])

    with running_server(f"--data-dir={folder}") as server:
        ids = [server.json("opt", "--canonicalize", stdin=ADD_ZERO)["runId"] for _ in range(5)]
        back_up("live")
    back_up("killed")
    assert ids[-1].encode() not in (folder / "runs.sqlite").read_bytes()
    for name in ("live", "killed"):
        with running_server(f"--data-dir={folder}/{name}") as server:
            assert [run["runId"] for run in server.json("trace", "list")["runs"]] == ids[::-1]


def make_newer(path):
    with running_server(f"--data-dir={path.parent}") as server:
        server.canon("stop")
        server.process.wait()
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")


@pytest.mark.parametrize(
    "spoil, complaint", [(lambda path: path.write_text("garbage " * 999), b"damaged"), (make_newer, b"format 99")]
)
def test_an_unusable_store_is_named_and_kept_and_stops_no_work(folder, spoil, complaint):
    path = folder / "runs.sqlite"
    spoil(path)
    before = path.read_bytes()
    with running_server(f"--data-dir={folder}") as server:
        result = server.canon("opt", "--canonicalize", "--show-fusions", stdin=add_chain(2))
        assert result.returncode == 0 and b"arith.constant 6" in result.stdout
        assert complaint in result.stderr and str(path).encode() in result.stderr and b"stands for" in result.stderr
        assert server.json("opt", "--canonicalize", stdin=ADD_ZERO)["runId"] == ""

        query = server.canon("trace", "list")
        assert query.returncode == 2 and complaint in query.stderr
        assert complaint in server.canon("status").stdout
    assert path.read_bytes() == before


def test_a_full_store_keeps_its_runs_and_stops_no_work(folder):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, resource.RLIM_INFINITY))

    with running_server(f"--data-dir={folder}", preexec_fn=limit_file_size) as server:
        responses = [server.json("opt", "--canonicalize", stdin=ADD_ZERO) for _ in range(30)]
        assert responses[0]["runId"] and not responses[-1]["runId"]
        result = server.canon("opt", "--canonicalize", stdin=ADD_ZERO)
        assert (result.returncode, result.stdout) == (0, ADD_ZERO_CANONICAL)
        assert b"the run was not stored: cannot use the store" in result.stderr and b"File too large" in result.stderr
        stored = [response["runId"] for response in reversed(responses) if response["runId"]]
        assert [run["runId"] for run in server.json("trace", "list", "--limit=0")["runs"]] == stored

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert server.json("opt", "--canonicalize", stdin=ADD_ZERO)["runId"]


@pytest.mark.parametrize("usable", [True, False])
def test_a_data_folder_need_not_be_named_in_utf_8(folder, usable):
    path = folder / os.fsdecode(b"caf\xe9")
    if not usable:
        path.touch()
    with running_server(f"--data-dir={path}") as server:
        assert "caf\ufffd" in server.json("status")["store"]
        result = server.canon("opt", "--canonicalize", stdin=ADD_ZERO)
        assert result.stdout == ADD_ZERO_CANONICAL and ("caf\ufffd" in result.stderr.decode()) != usable
        assert server.canon("trace", "list").returncode == (0 if usable else 2)
