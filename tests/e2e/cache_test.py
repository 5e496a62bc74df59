"""The result cache, through the programs."""

import json
import shutil
import sqlite3
from contextlib import ExitStack, closing

import pytest

from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL, DYNAMIC_XOR, add_chain, faulty
from tests.support.programs import CANOND, FAULTY_CANOND, has_exited, mlir_opt, running_server, wait_until
from tests.support.waiting import finish, waiting_workers


def is_hit(server, *arguments, **options):
    return server.json("opt", "--canonicalize", *arguments, **options)["summary"]["cached"]


def counts(server):
    cache = server.json("status")["cache"]
    return int(cache["hits"]), int(cache["misses"])


def test_a_hit_is_a_run_with_its_own_name_and_labels_and_the_same_trace(folder):
    flags = ("--canonicalize", "--show-fusions", "--show-steps=diff")
    queries = (["show", "last", "--diff"], ["fusions", "last"], ["why", "last", "3"], ["fate", "last", "3"])
    said = {}
    with running_server() as server:
        for name in ("north", "south"):
            (folder / name).write_bytes(add_chain(3) + DYNAMIC_XOR)
            result = server.canon("opt", name, *flags, f"--label=side={name}", cwd=folder, check=True)
            [run] = server.json("trace", "list", f"--label=side={name}", f"--file={name}")["runs"]
            assert run["summary"]["cached"] == (name == "south")
            traces = b"".join(server.canon("trace", *query, check=True).stdout for query in queries)
            said[name] = (result.stdout + result.stderr + traces).replace(run["runId"].encode(), b"RUN")
        assert counts(server) == (1, 1) and b"1 hits, 1 misses" in server.canon("status").stdout
        assert server.metrics()["cache_hits_total"] == 1
    assert b"north:9:11: warning" in said["north"] and b"<input>" not in said["north"]
    assert said["north"].replace(b"north", b"south") == said["south"]


def test_a_name_counts_where_the_answer_shows_it(server, folder):
    for name in ("a", "b"):
        (folder / name).write_bytes(ADD_ZERO)
        for flag in ("--mlir-print-debuginfo", "--emit-bytecode"):
            arguments = ("--canonicalize", flag, name)
            assert server.canon("opt", *arguments, cwd=folder).stdout == mlir_opt(*arguments, cwd=folder).stdout

    for name in ("a", "b", "a"):
        (folder / name).write_bytes(b'func.func @f() -> i1 { return loc("a":1:1) }')
        assert (b"func.func @f" in server.canon("opt", name, cwd=folder).stderr) == (name == "a")


def test_a_request_or_a_server_can_do_without():
    with running_server() as server:
        hits = [is_hit(server, *flags, stdin=ADD_ZERO) for flags in (["--no-cache"], [], [], ["--no-cache"])]
        assert hits == [False, False, True, False] and counts(server) == (1, 1)
    with running_server("--no-cache") as server:
        assert not is_hit(server, stdin=ADD_ZERO) and not is_hit(server, stdin=ADD_ZERO)
        assert "cache" not in server.json("status")


def test_it_outlives_a_restart_but_not_a_change_of_code(folder):
    copy = shutil.copy(CANOND, folder / "copy")
    for program, expected in ((CANOND, False), (CANOND, True), (copy, True), (FAULTY_CANOND, False)):
        with running_server(f"--data-dir={folder}/data", program=program) as server:
            assert is_hit(server, stdin=ADD_ZERO) == expected
            assert not is_hit(server, "--no-trace", stdin=ADD_ZERO)  # That stores nothing.
            assert is_hit(server, "--no-trace", stdin=ADD_ZERO)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE answers SET entry = substr(entry, 1, 40) || x'00ff' || substr(entry, 43)",
        "UPDATE answers SET entry = (SELECT entry FROM answers WHERE sequence = 2) WHERE sequence = 1",
        "UPDATE records SET record = substr(record, 1, 40)",
    ],
)
def test_a_damaged_entry_is_computed_again_and_replaced(folder, damage):
    with running_server(f"--data-dir={folder}") as server:
        for text in (ADD_ZERO, add_chain(2)):
            assert not is_hit(server, stdin=text)
    with closing(sqlite3.connect(folder / "runs.sqlite")) as database, database:
        database.execute(damage)
    for expected in (False, True):
        with running_server(f"--data-dir={folder}") as server:
            assert is_hit(server, stdin=ADD_ZERO) == expected
            assert server.canon("opt", "--canonicalize", stdin=ADD_ZERO).stdout == ADD_ZERO_CANONICAL
            assert len(server.json("trace", "show", "last")["steps"]) == 2


def test_it_is_bounded_in_memory_and_in_the_store(folder):
    with running_server("--cache-bytes=8000", "--max-store-bytes=100kB", f"--data-dir={folder}") as server:
        assert not any(is_hit(server, stdin=add_chain(length)) for length in range(1, 50))
        assert 0 < int(server.json("status")["cache"]["bytes"]) <= 8000
        assert is_hit(server, stdin=add_chain(49)) and not is_hit(server, stdin=add_chain(1))
    with closing(sqlite3.connect(folder / "runs.sqlite")) as database:
        assert not database.execute("SELECT sequence FROM answers EXCEPT SELECT sequence FROM runs").fetchall()


def test_equal_requests_in_flight_run_once_and_outlive_the_first_caller():
    with running_server("--workers=4", program=FAULTY_CANOND) as server, ExitStack() as stack:
        def begin():
            return stack.enter_context(server.begin("opt", "--canonicalize", stdin=faulty("wait")))

        first = begin()
        wait_until(lambda: waiting_workers(server))
        others = [begin() for _ in range(3)]
        server.await_metric("queue_length", 3)
        assert server.metrics()["busy_workers"] == 1
        [worker] = waiting_workers(server)
        first.kill()
        wait_until(lambda: has_exited(worker) and waiting_workers(server))
        server.await_metric("queue_length", 2)
        assert all(b"rested" in finish(client, server)[0] for client in others)
        assert counts(server) == (2, 2)
        assert len({run["runId"] for run in server.json("trace", "list")["runs"]}) == 3


def test_what_time_decided_is_not_kept(faulty_server):
    assert faulty_server.canon("opt", "--canonicalize", "--timeout=100ms", stdin=faulty("wait")).returncode == 2
    wait_until(lambda: not waiting_workers(faulty_server))
    with faulty_server.begin("opt", "--canonicalize", "--format=json", stdin=faulty("wait")) as client:
        assert not json.loads(finish(client, faulty_server)[0])["summary"]["cached"]
    assert is_hit(faulty_server, stdin=faulty("wait"))
    assert [is_hit(faulty_server, stdin=faulty("hang")) for _ in range(2)] == [False, False]
