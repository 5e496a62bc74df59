"""The HTTP server of `canon trace view --live`. What its page does is tested in a browser."""

import json
import re
import signal
import subprocess
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest

from tests.support.modules import ADD_ZERO
from tests.support.programs import CANON, free_port, has_exited, run, running_server, wait_until


class Live:
    def __init__(self, process):
        self.process = process
        self.address = process.stdout.readline().decode().removesuffix("\n")
        self.url = urlsplit(self.address)

    def begin(self, path, method="GET", **headers):
        """A path without a leading slash is below the token."""
        connection = HTTPConnection(self.url.netloc, timeout=120)
        connection.request(method, path if path.startswith("/") else self.url.path + path, headers=headers)
        return connection

    def get(self, path, **options):
        with closing(self.begin(path, **options)) as connection:
            response = connection.getresponse()
            response.text = response.read().decode()
            return response

    def rpc(self, method, **request):
        response = self.get(f"rpc/{method}?" + urlencode({"request": json.dumps(request, indent=1)}))
        assert (response.status, response.headers["Content-Type"]) == (200, "application/json"), response.text
        return json.loads(response.text)


@contextmanager
def serving(*arguments, **options):
    command = [CANON, "trace", "view", "--live", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as process:
        try:
            yield Live(process)
        finally:
            process.kill()


@pytest.fixture(scope="module")
def run_id(server):
    return server.json("opt", "--canonicalize", "--label=build=a é+&", stdin=ADD_ZERO)["runId"]


@pytest.fixture(scope="module")
def live(server, run_id):
    with serving(f"--server={server.address}", "last") as started:
        yield started


def test_prints_a_secret_address_that_leads_to_the_run(server, live, run_id):
    assert re.fullmatch(rf"http://127\.0\.0\.1:\d+/[0-9a-f]{{32}}/#run={run_id}", live.address)
    with serving(f"--server={server.address}", f"--port={(port := free_port())}") as other:
        assert (other.url.port, other.url.fragment) == (port, "") and other.url.path != live.url.path


def test_listens_on_loopback_only(live):
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    listening = [each[1] for each in sockets if each[1].endswith(f":{live.url.port:04X}") and each[3] == "0A"]
    assert listening == [f"0100007F:{live.url.port:04X}"]


def test_serves_the_page_and_its_parts(live, run_id):
    page = live.get("")
    assert (page.status, page.headers["Content-Type"]) == (200, "text/html; charset=utf-8") and "<script" in page.text
    part = live.get(f"part?run={run_id}&name=ops/0")
    assert (part.status, part.headers["Content-Type"]) == (200, "application/json") and json.loads(part.text)
    assert live.get("/favicon.ico").status == 204


def test_passes_queries_on(server, live, run_id):
    build = {"labels": {"build": "a é+&"}}
    assert live.rpc("ListRuns", filter=build) == server.json("trace", "list")
    assert live.rpc("GetRun", runId="last")["run"]["runId"] == run_id
    assert live.rpc("DiffRuns", firstRunId=run_id, secondRunId=run_id)["sameOutput"]
    assert live.rpc("GetPatternStats")["patterns"][0]["pattern"] == "fold:arith.addi"
    assert live.rpc("CompareBuilds", base=build, new=build)["commonFiles"] == "1"
    assert live.rpc("GetCoverage")["runs"] == "1"


@pytest.mark.parametrize("path", ["rpc/ListRuns", "nothing", "/"])
def test_no_answer_is_cached_sniffed_or_shared(live, path):
    headers = live.get(path, Origin="http://example.com").headers
    wanted = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer"}
    assert wanted.items() <= dict(headers).items() and "Access-Control-Allow-Origin" not in headers


def test_needs_the_whole_token(live):
    token = live.url.path.strip("/")
    for wrong in ("", token[:-1], token + "0", "0" * len(token)):
        response = live.get(f"/{wrong}/rpc/ListRuns")
        assert response.status == 403 and token not in response.text


@pytest.mark.parametrize("host, status", [
    ("localhost:8000", 200), ("LOCALHOST", 200), ("127.0.0.1:1", 200),
    ("example.com", 403), ("localhost.example.com", 403), ("127.0.0.1:80@example.com", 403), ("", 403),
])
def test_needs_a_loopback_host(live, host, status):
    assert live.get("rpc/ListRuns", Host=host).status == status


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE", "OPTIONS", "HEAD"])
def test_takes_only_get(live, method):
    response = live.get("rpc/ListRuns", method=method)
    assert (response.status, response.headers["Allow"]) == (405, "GET")


@pytest.mark.parametrize("path, status, message", [
    ("nothing", 404, "no such page"),
    ("rpc/Stop", 404, "no method 'Stop'"),
    ("rpc/ExportRun", 404, "no method"),
    ("rpc/GetRun?request=%7B", 400, "not a GetRunRequest"),
    ("rpc/GetRun?request=%7B%22typo%22:1%7D", 400, "typo"),
    ("rpc/GetRun?request", 400, "NAME=VALUE"),
    ("rpc/GetRun?request=%7B%22runId%22:%220123456789abcdef%22%7D", 404, "0123456789abcdef"),
    ("part?run=last", 400, "needs a name"),
    ("part?run=%FF&name=ops/0", 400, "UTF-8"),
])
def test_a_failure_has_a_status_and_a_message(live, path, status, message):
    response = live.get(path)
    assert (response.status, response.headers["Content-Type"]) == (status, "text/plain; charset=utf-8")
    assert message in response.text


def test_misuse_is_an_error(server, live):
    for arguments, message in [
        (["--live", f"--port={live.url.port}"], "already in use"),
        (["--live", "--port=65536"], "--port"),
        (["--live", "-o", "run.html"], "excludes"),
        (["--live", "0123456789abcdef"], "no run"),
        (["last", "--port=8000"], "requires --live"),
        ([], "RUN is required"),
    ]:
        result = server.canon("trace", "view", *arguments)
        assert (result.returncode, result.stdout) == (1, b"") and message in result.stderr.decode()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_request_that_hangs_holds_up_neither_others_nor_the_exit(server, number):
    with serving(f"--server={server.address}") as live:
        server.process.send_signal(signal.SIGSTOP)
        try:
            live.begin("part?run=last&name=ops/0").close()
            with closing(live.begin("part?run=last&name=ops/0")):
                assert live.get("nothing").status == 404
                live.process.send_signal(number)
                _, errors = live.process.communicate(timeout=120)
        finally:
            server.process.send_signal(signal.SIGCONT)
    assert live.process.returncode == 0 and b"Ctrl-C" in errors


def test_a_server_that_is_away_is_reported():
    with running_server() as server, serving(f"--server={server.address}") as live:
        server.process.kill()
        server.process.wait()
        response = live.get("rpc/ListRuns")
        assert response.status == 503 and "no answer from the server" in response.text
        assert server.canon("trace", "view", "--live").returncode == 2


def test_outlives_the_per_user_server(folder):
    user = {"env": {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder), "CANON_IDLE_TIMEOUT": "60s"}}
    try:
        run(CANON, "opt", "--canonicalize", stdin=ADD_ZERO, check=True, **user)
        with serving(**user) as live:
            pid = int(json.loads(run(CANON, "status", "--format=json", **user).stdout)["pid"])
            run(CANON, "stop", check=True, **user)
            wait_until(lambda: has_exited(pid))
            assert len(live.rpc("ListRuns")["runs"]) == 1
    finally:
        run(CANON, "stop", **user)
