"""A server that is killed while it writes, or whose disk fills up."""

import random
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import grpc
import pytest

from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL
from tests.support.programs import CANOND, run, running_server, wait_until
from tests.support.stubs import load


def weights(chance, size):
    """A module that takes about `size` bytes in the store."""
    return b'module attributes {a.w = "%s"} {}' % chance.randbytes(size).hex().encode()


def test_every_run_that_got_an_id_outlives_a_kill_amid_writes(stubs, folder):
    messages, _ = load("canon.v1.canonicalize")
    queries, tracing = load("canon.v1.trace_service")
    chance = random.Random(9)
    request = messages.CanonicalizeRequest(input=weights(chance, 100_000))
    ids = []

    def write_until_refused(server):
        stub = load("canon.v1.service")[1].CanonServiceStub(grpc.insecure_channel(server.address))
        with suppress(grpc.RpcError):
            while True:
                ids.append(stub.Canonicalize(request).run_id)

    for _ in range(6):
        wanted = len(ids) + 10
        with ThreadPoolExecutor(4) as pool, running_server(f"--data-dir={folder}") as server:
            for _ in range(4):
                pool.submit(write_until_refused, server)
            wait_until(lambda: len(ids) >= wanted)
            time.sleep(chance.uniform(0, 0.02))

    with running_server(f"--data-dir={folder}") as server:
        stub = tracing.TraceServiceStub(grpc.insecure_channel(server.address))
        assert [stub.GetRun(queries.GetRunRequest(run_id=each)).run.run_id for each in ids] == ids
    with closing(sqlite3.connect(folder / "runs.sqlite")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_full_disk_stops_no_work_and_loses_no_run(folder):
    own_mounts = ["unshare", "--map-root-user", "--mount"]
    if run(*own_mounts, "mount", "-t", "tmpfs", "disk", folder).returncode != 0:
        pytest.skip("cannot mount a small disk here; tests/e2e/store_test.py has a quota stand in for one")
    (folder / "disk").mkdir()
    launcher = folder / "launcher"
    launcher.write_text(
        f"#!/bin/sh\nexec {' '.join(own_mounts)} sh -c "
        f"'mount -t tmpfs -o size=1m disk {folder}/disk && exec \"$@\"' - '{CANOND}' \"$@\"\n"
    )
    launcher.chmod(0o700)
    chance = random.Random(3)
    with running_server(f"--data-dir={folder}/disk", program=launcher) as server:
        ids = [server.json("opt", stdin=weights(chance, size))["runId"] for size in [100_000] * 12 + [1] * 30]
        assert ids[0] and not ids[-1]
        result = server.canon("opt", "--canonicalize", stdin=ADD_ZERO)
        assert (result.returncode, result.stdout) == (0, ADD_ZERO_CANONICAL)
        assert b"the run was not stored" in result.stderr and b"disk is full" in result.stderr
        assert [each["runId"] for each in server.json("trace", "list")["runs"]] == [each for each in ids if each][::-1]
