"""Overload, draining, the log and the metrics."""

import json
import signal

import grpc
import pytest

from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL, UNRANKED_SUB, faulty
from tests.support.programs import FAULTY_CANOND, running_server, wait_until
from tests.support.stubs import load

OVERLOADED = 'requests_total{outcome="overloaded",rpc="Canonicalize"}'


@pytest.mark.parametrize("flag", ["--max-queue-length=0", "--max-queued-bytes=10"])
def test_a_full_queue_refuses_and_the_client_tries_again(flag):
    with running_server("--workers=1", "--no-cache", flag, program=FAULTY_CANOND) as server:
        with server.begin("opt", stdin=faulty("stall")) as blocker:
            server.await_metric("busy_workers", 1)
            tries = []
            # On a stalled machine the timeout may pass before the first refusal.
            wait_until(lambda: tries.append(server.canon("opt", "--timeout=1s", stdin=ADD_ZERO))
                       or b"is busy" in tries[-1].stderr)
            assert tries[-1].returncode == 2 and flag.split("=")[0].encode() in tries[-1].stderr
            refusals = server.metrics()[OVERLOADED]
            assert refusals <= 6 * len(tries)  # It backs off.

            with server.begin("opt", "--canonicalize", stdin=ADD_ZERO) as patient:
                wait_until(lambda: server.metrics()[OVERLOADED] >= refusals + 2)
                blocker.kill()
                assert patient.communicate() == (ADD_ZERO_CANONICAL, b"")


def test_an_input_that_is_too_large_is_not_sent_again():
    with running_server("--max-input-bytes=10") as server:
        assert server.canon("opt", stdin=ADD_ZERO).returncode == 2
        assert server.log.read_text().count("rpc=Canonicalize") == 1


def test_sigterm_turns_health_to_not_serving_and_drains(stubs):
    health, checking = load("health")

    def state():
        with grpc.insecure_channel(server.address) as channel:
            return checking.HealthStub(channel).Check(health.HealthCheckRequest()).status

    with running_server("--workers=1", listen="127.0.0.1:0", program=FAULTY_CANOND) as server:
        assert state() == health.HealthCheckResponse.SERVING
        with server.begin("opt", stdin=faulty("stall")) as working:
            server.await_metric("busy_workers", 1)
            with server.begin("opt", "--canonicalize", stdin=ADD_ZERO) as waiting:
                server.await_metric("queue_length", 1)
                assert server.metrics()["queued_bytes"] == len(ADD_ZERO)
                server.process.send_signal(signal.SIGTERM)
                wait_until(lambda: b"shutting down" in server.canon("status").stderr)
                assert state() == health.HealthCheckResponse.NOT_SERVING
                working.kill()
                assert waiting.communicate() == (ADD_ZERO_CANONICAL, b"")
        assert server.process.wait(60) == 0


def test_a_draining_server_leaves_its_socket_to_a_successor(folder):
    with running_server(listen=f"unix:{folder}/socket", program=FAULTY_CANOND) as server:
        with server.begin("opt", stdin=faulty("stall")) as client:
            server.await_metric("busy_workers", 1)
            server.process.send_signal(signal.SIGTERM)
            wait_until(lambda: not list(folder.iterdir()))
            assert (server.process.poll(), client.poll()) == (None, None)
        assert server.process.wait(60) == 0


def test_with_a_drain_delay_it_takes_requests_after_sigterm():
    with running_server("--drain-delay=1h") as server:
        server.process.send_signal(signal.SIGTERM)
        wait_until(lambda: "stopping" in server.log.read_text())
        assert server.canon("opt", "--canonicalize", stdin=ADD_ZERO).stdout == ADD_ZERO_CANONICAL
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(60) == 128 + signal.SIGTERM


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_the_log_has_one_line_a_request_and_no_ir(folder, log_format):
    name = 'a "b"\nrequest {}%s.mlir'
    (folder / name).write_bytes(UNRANKED_SUB)
    with running_server(f"--log-format={log_format}") as server:
        run = server.json("opt", "--canonicalize", name, cwd=folder)["runId"]
        server.canon("opt", stdin=b"negate.oops")
        server.canon("opt", "--canonicalize=disable-patterns=negate")
        server.canon("trace", "why", run, "negate")
        log = server.log.read_text()
    assert not any(word in log for word in ("negate", "arith", "tensor"))
    requests = [line for line in log.splitlines() if "rpc" in line]
    assert len(requests) == 5
    if log_format == "text":
        assert "rpc=Canonicalize outcome=recovered" in requests[0] and f"input={json.dumps(name)}" in requests[0]
        return
    events = [json.loads(line) for line in log.splitlines()]
    first, *others = [event for event in events if event["message"] == "request"]
    assert (first["input"], first["run"], first["recoveries"], first["bytes"]) == (name, run, 1, len(UNRANKED_SUB))
    assert [event["outcome"] for event in others] == ["parse-failed", "invalid-argument", "ok", "not-found"]


def test_the_metrics_count_what_happened():
    with running_server("--workers=1") as server:
        for text in (UNRANKED_SUB, ADD_ZERO, ADD_ZERO, b"oops"):
            server.canon("opt", "--canonicalize", stdin=text)
        metrics = server.metrics()
    for outcome, count in (("ok", 2), ("recovered", 1), ("parse-failed", 1)):
        assert metrics[f'requests_total{{outcome="{outcome}",rpc="Canonicalize"}}'] == count
    assert metrics['request_duration_seconds_count{rpc="Canonicalize"}'] == 4
    assert metrics['recoveries_total{cause="crash"}'] == metrics['worker_restarts_total{reason="crash"}'] == 1
    assert metrics["queue_length"] == metrics["busy_workers"] == 0
