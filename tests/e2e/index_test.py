"""Queries on runs that are large enough for a stored index."""

import json
import sqlite3
from contextlib import ExitStack, closing, contextmanager
from subprocess import PIPE, Popen

import grpc
import pytest

from tests.support.api import Api, describe_api
from tests.support.modules import add_chain, equal_constants, faulty, many_functions
from tests.support.postgres import psql
from tests.support.programs import CANON, FAULTY_CANOND, running_server

MODULE = many_functions(60, 200)


def sql(folder, statement):
    with closing(sqlite3.connect(folder / "runs.sqlite")) as database, database:
        return database.execute(statement).fetchall()


def answers(server):
    queries = [("why", "last", "500"), ("fate", "last", "f31.py:100"), ("show", "last", "--step=9000")]
    return [server.canon("trace", *each, check=True).stdout for each in queries]


def test_the_first_query_stores_an_index_and_later_ones_read_no_record(folder):
    with running_server(f"--data-dir={folder}") as server:
        server.canon("opt", "--canonicalize", stdin=MODULE, check=True)
        assert sql(folder, "SELECT count(*) FROM pages") == [(0,)]
        first = answers(server)
        # A root that is lost or damaged is made anew.
        for damage in "DELETE FROM pages", "UPDATE pages SET page = x'00' WHERE number = 0":
            sql(folder, damage)
            assert answers(server) == first
        sql(folder, "UPDATE records SET record = x'00'")
        assert answers(server) == first

        sql(folder, "UPDATE pages SET page = x'00' WHERE number > 3")
        (folder / "old.json").write_text("old")
        for query in ("why", "last", "500"), ("export", "last", "-o", folder / "old.json"):
            result = server.canon("trace", *query)
            assert (result.returncode, b"damaged" in result.stderr) == (2, True)
        assert (folder / "old.json").read_text() == "old"


def test_postgresql_keeps_an_index_too(postgres):
    url = postgres.create_database()
    with running_server(f"--store={url}") as server:
        server.canon("opt", "--canonicalize", stdin=MODULE, check=True)
        size = int(psql(url, "SELECT bytes FROM canon.runs"))
        first = answers(server)
        pages = int(psql(url, "SELECT sum(length(page)) FROM canon.pages"))
        assert int(psql(url, "SELECT bytes FROM canon.runs")) > size + pages
        psql(url, "UPDATE canon.records SET record = ''")
        assert answers(server) == first


def test_a_store_without_room_for_the_index_still_answers(folder):
    with running_server(f"--data-dir={folder}", "--max-store-bytes=1MiB") as server:
        server.canon("opt", "--canonicalize", stdin=MODULE, check=True)
        assert b"f31.py:100" in answers(server)[1]
        assert sql(folder, "SELECT count(*) FROM pages") == [(0,)]
        assert server.count_in_log("index not stored") > 0


def test_a_run_of_very_many_steps_is_traced_and_indexed_at_once(folder):
    with running_server(f"--data-dir={folder}", program=FAULTY_CANOND) as server:
        response = server.json("opt", "--canonicalize", stdin=faulty("count", "n = 25000") * 12)
        assert int(response["summary"]["steps"]) == 300_000
        assert sql(folder, "SELECT count(*) > 0 FROM pages") == [(1,)]
        [step] = server.json("trace", "show", "last", "--step=300000")["steps"]
        assert step["root"]["input"]["line"] == 12
        page = server.json("trace", "show", "last", "--limit=3")
        assert ([each["number"] for each in page["steps"]], bool(page["nextPageToken"])) == ([1, 2, 3], True)


def test_a_trace_that_outgrows_the_memory_is_dropped_and_the_answer_stays():
    with running_server("--max-memory-bytes=96MiB", "--workers=1", program=FAULTY_CANOND) as server:
        module = faulty("count", "n = 25000") * 16
        result = server.canon("opt", "--canonicalize", stdin=module, check=True)
        assert result.stdout == server.canon("opt", "--canonicalize", "--no-trace", stdin=module).stdout
        assert b"with its trace, the run takes more than the server's --max-memory-bytes" in result.stderr


@pytest.mark.parametrize("flag, module", [("--canonicalize", add_chain(1500)), ("--cse", equal_constants(1500))])
def test_an_export_has_all_that_the_queries_have(server, flag, module):
    # Some character lies across the end of a page.
    text = "// " + "é€" * 40_000 + "\n" + module.decode()
    response = server.json("opt", flag, stdin=text.encode())
    exported = json.loads(server.canon("trace", "export", response["runId"], check=True).stdout)
    assert exported["input"] == text
    assert exported["output"].strip() == server.canon("opt", flag, stdin=module).stdout.decode().strip()
    assert exported["steps"] == server.json("trace", "show", response["runId"])["steps"]
    assert exported["fusions"] == server.json("trace", "fusions", response["runId"])["fusions"] != []


def test_fate_lists_the_first_steps_as_text_and_all_of_them_on_request(server):
    run = server.json("opt", "--canonicalize", stdin=equal_constants(12_000))["runId"]
    [whole] = server.json("trace", "fate", run, "3")["descents"]
    assert len({step["number"] for step in whole["steps"]}) == 11_999 and not whole["moreSteps"]
    [start] = server.json("trace", "fate", run, "3", "--limit=10500")["descents"]
    assert start == {**whole, "steps": whole["steps"][:10_500], "moreSteps": True}
    short, long = (server.canon("trace", "fate", run, "3", *flags).stdout.splitlines() for flags in ([], ["--limit=0"]))
    assert short == [*long[:-11_899], b"  and later steps, which --limit=0 lists"]


@contextmanager
def eight_unread_exports(server, run):
    command = [CANON, f"--server={server.address}", "trace", "export", run]
    with ExitStack() as stack:
        unread = [stack.enter_context(Popen(command, stdout=PIPE, stderr=PIPE, bufsize=0)) for _ in range(8)]
        assert all(each.stdout.read(1) for each in unread)
        yield unread


def test_a_ninth_export_waits_for_one_of_the_others(server):
    run = server.json("opt", "--canonicalize", stdin=MODULE)["runId"]
    request = Api(describe_api()).request("ExportRun")(run_id=run).SerializeToString()
    with eight_unread_exports(server, run) as unread, grpc.insecure_channel(server.address) as channel:
        export = channel.unary_stream("/canon.v1.TraceService/ExportRun")
        with pytest.raises(grpc.RpcError, match="DEADLINE_EXCEEDED"):
            next(export(request, timeout=1))
        server.canon("trace", "why", run, "500", check=True)
        unread[0].kill()
        assert next(export(request, timeout=30))


def test_a_waiting_export_takes_the_turn_of_one_that_nobody_reads(folder):
    with running_server(f"--data-dir={folder}") as server:
        run = server.json("opt", "--canonicalize", stdin=MODULE)["runId"]
        whole = server.canon("trace", "export", run, check=True).stdout
    request = Api(describe_api()).request("ExportRun")(run_id=run).SerializeToString()
    with running_server(f"--data-dir={folder}", "--default-deadline=10s") as server:
        with eight_unread_exports(server, run) as unread, grpc.insecure_channel(server.address) as channel:
            assert next(channel.unary_stream("/canon.v1.TraceService/ExportRun")(request, timeout=60))
            results = [(*each.communicate(), each.returncode) for each in unread]
    ended = [error for output, error, status in results if (output, status) != (whole[1:], 0)]
    assert set(ended) == {
        b"canon: error: nothing was read of this export for 5s, so it gave way to one that was waiting\n"}
