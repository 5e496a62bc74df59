"""Replicas that share a PostgreSQL."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.fleet import running_replicas
from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL, add_chain
from tests.support.postgres import PASSWORD, open_transaction, program, psql
from tests.support.programs import CANOND, run, running_server, wait_until

MAX_BACKENDS = 8
IN_DOUBT = re.compile(r"the commit was not confirmed, so run (\w+) may still appear")


def backends(url, condition="TRUE"):
    return int(psql(url, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
                         f"AND application_name = 'canond' AND {condition}"))


def stored_ids(url):
    return set(psql(url, "SELECT convert_from(run_id, 'UTF8') FROM canon.runs").split())


def refusals(server, count=8):
    """Sends `count` requests at once, and returns why their runs were not stored."""
    with ThreadPoolExecutor(count) as pool:
        responses = list(pool.map(lambda _: server.json("opt", "--canonicalize", stdin=ADD_ZERO), range(count)))
    assert [each["runId"] for each in responses] == [""] * count
    return [each["trace"]["notStoredReason"] for each in responses]


def stores_runs(server):
    return server.json("opt", "--canonicalize", stdin=ADD_ZERO)["runId"] != ""


def test_one_replica_serves_the_trace_and_the_answer_of_another(postgres):
    with running_replicas(f"--store={postgres.create_database()}") as (first, second, third):
        computed = first.json("opt", "--canonicalize", "--label=build=1", stdin=add_chain(5))
        repeated = second.json("opt", "--canonicalize", stdin=add_chain(5))
        assert (computed["summary"]["cached"], repeated["summary"]["cached"]) == (False, True)
        assert repeated["output"] == computed["output"]
        for query in (["show", computed["runId"], "--diff"], ["why", repeated["runId"], "4"], ["stats"]):
            assert third.json("trace", *query) == first.json("trace", *query) != {}
        assert [each["runId"] for each in third.json("trace", "list", "--label=build=1")["runs"]] == [computed["runId"]]
        assert not (first.log.parent / "data").exists()


def test_an_outage_stops_no_work_and_is_named(postgres):
    store = f"--store={postgres.create_database()}"
    with running_server(store) as early:
        kept = early.json("opt", "--canonicalize", stdin=add_chain(2))["runId"]
        postgres.stop()
        with running_server(store) as late:
            for server in (early, late):
                result = server.canon("opt", "--canonicalize", stdin=ADD_ZERO)
                assert (result.returncode, result.stdout) == (0, ADD_ZERO_CANONICAL)
                assert b"the run was not stored: cannot use the store postgresql://" in result.stderr
                assert server.canon("trace", "list").returncode == 2
                assert server.metrics()["runs_not_stored_total"] == 1
                assert ' not_stored="cannot use the store' in server.log.read_text()
            postgres.start()
            for server in (early, late):
                wait_until(lambda: stores_runs(server))
                assert server.json("trace", "show", kept)["steps"]
                log = server.log.read_text()
                assert log.count("lost the database") == log.count("the database is back") == 1
                assert PASSWORD not in log and PASSWORD.encode() not in server.canon("status").stdout


@pytest.mark.parametrize("lock", ["runs", "runs IN SHARE MODE", "store_format, answers"])
def test_a_lock_leaves_no_statement_waiting_and_no_refused_run_appears_later(postgres, lock):
    url = postgres.create_database()
    with running_server(f"--store={url}") as server:
        assert stores_runs(server)
        before = stored_ids(url)
        with open_transaction(url, f"SET search_path = canon; LOCK {lock}"):
            reasons = refusals(server)
            assert any("lock timeout" in each for each in reasons) and not any(map(IN_DOUBT.search, reasons))
            # The server goes on trying, so this lets several of its attempts pass.
            attempts = set()
            waiting = "SELECT pid FROM pg_locks WHERE NOT granted"
            wait_until(lambda: attempts.update(psql(url, waiting).split()) or len(attempts) >= 3)
            refusals(server)
            assert backends(url) <= MAX_BACKENDS
            assert server.log.read_text().count("lost the database") == 1
        wait_until(lambda: backends(url, "state != 'idle'") == 0)
        assert stored_ids(url) == before
        wait_until(lambda: stores_runs(server))


def test_a_slow_insert_is_rolled_back(postgres):
    url = postgres.create_database()
    with running_server(f"--store={url}") as server:
        psql(url, "CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(600); END';"
                  "CREATE TRIGGER stall AFTER INSERT ON canon.records EXECUTE FUNCTION stall()")
        [reason] = refusals(server, 1)
        assert "statement timeout" in reason and not IN_DOUBT.search(reason)
        assert backends(url, "wait_event = 'PgSleep'") == 0 and not stored_ids(url)


def test_a_stuck_commit_is_reported_as_in_doubt_and_keeps_its_place_in_the_pool(postgres):
    def set_standby(name):
        psql(url, f"ALTER SYSTEM SET synchronous_standby_names = '{name}'; SELECT pg_reload_conf()")

    url = postgres.create_database()
    with running_server(f"--store={url}") as server:
        assert stores_runs(server)  # Otherwise later commits would wait for the stuck one's row in `answers`.
        # No timeout ends a commit's wait for a standby. The setting takes a moment to reach the backends.
        set_standby("absent")
        try:
            wait_until(lambda: not stores_runs(server))
            before = stored_ids(url)
            wait_until(lambda: refusals(server) and backends(url, "wait_event = 'SyncRep'") >= MAX_BACKENDS)
            refusals(server)
            assert backends(url) == MAX_BACKENDS
        finally:
            set_standby("")
        wait_until(lambda: backends(url, "state != 'idle'") == 0)
        assert stored_ids(url) - before == set(IN_DOUBT.findall(server.log.read_text()))
        wait_until(lambda: stores_runs(server))


def test_a_dump_of_the_schema_restores_the_runs(postgres):
    original, restored = postgres.create_database(), postgres.create_database()
    with running_server(f"--store={original}") as server:
        kept = server.json("opt", "--canonicalize", stdin=ADD_ZERO)["runId"]
        psql(restored, run(program("pg_dump"), "--schema=canon", original, check=True).stdout.decode())
    with running_server(f"--store={restored}") as server:
        assert server.json("trace", "show", kept)["steps"] and stores_runs(server)


def test_the_password_may_come_from_the_environment_and_no_worker_gets_it(postgres):
    url = postgres.create_database().replace(f":{PASSWORD}", "")
    with running_server(f"--store={url}", env=os.environ | {"PGPASSWORD": PASSWORD}) as server:
        assert stores_runs(server)
        environment = Path(f"/proc/{server.workers()[0]}/environ").read_text()
        assert "PATH=" in environment and PASSWORD not in environment


@pytest.mark.parametrize("url, complaint", [
    ("postgres:me:secret", b"it is not a URL"),
    ("postgresql://127.0.0.1:secret/canon", b"its port"),
    ("postgresql://127.0.0.1:65536/canon", b"its port"),
    ("postgresql://127.0.0.1:1,127.0.0.1:0/canon", b"its port"),
    ("postgresql://127.0.0.1:1/canon?sslmode=secret", b"its sslmode"),
])
def test_a_malformed_store_is_refused_without_being_quoted(folder, url, complaint):
    result = run(CANOND, f"--listen=unix:{folder}/socket", f"--store={url}")
    assert result.returncode == 1 and b"--store: " + complaint in result.stderr and b"secret" not in result.stderr


def test_an_error_of_the_database_need_not_be_utf_8(postgres):
    with running_server(f"--store={postgres.create_database()}_caf%E9") as server:
        [reason] = refusals(server, 1)
        assert 'caf\ufffd" does not exist' in reason and server.json("status")["store"] == reason
