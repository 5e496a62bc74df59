"""Replicas that share a PostgreSQL."""

import os
from pathlib import Path

from tests.support.fleet import running_replicas
from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL, add_chain
from tests.support.postgres import PASSWORD
from tests.support.programs import CANOND, run, running_server, wait_until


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


def test_the_password_may_come_from_the_environment_and_no_worker_gets_it(postgres):
    url = postgres.create_database().replace(f":{PASSWORD}", "")
    with running_server(f"--store={url}", env=os.environ | {"PGPASSWORD": PASSWORD}) as server:
        assert stores_runs(server)
        environment = Path(f"/proc/{server.workers()[0]}/environ").read_text()
        assert "PATH=" in environment and PASSWORD not in environment


def test_a_malformed_store_is_refused_without_being_quoted(folder):
    result = run(CANOND, f"--listen=unix:{folder}/socket", "--store=postgres:me:secret")
    assert result.returncode == 1 and b"--store: it is not a URL" in result.stderr and b"secret" not in result.stderr
