"""Workers that are killed, stopped, abandoned or tempted."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL, add_chain, faulty
from tests.support.programs import FAULTY_CANOND, children, has_exited, running_server, wait_until
from tests.support.waiting import finish, waiting_workers


def works(server):
    return server.canon("opt", "--canonicalize", "--no-cache", stdin=ADD_ZERO).stdout == ADD_ZERO_CANONICAL


def restarts(server):
    metrics = server.metrics().items()
    return {name.split('"')[1]: count for name, count in metrics if name.startswith("worker_restarts") and count}


@pytest.fixture
def lone():
    """A server with one worker."""
    with running_server("--workers=1", program=FAULTY_CANOND) as server:
        yield server


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM, signal.SIGSEGV, signal.SIGABRT])
def test_a_request_outlives_its_worker_and_blames_no_rewrite(lone, blow):
    assert works(lone)
    [worker] = lone.workers()
    with lone.begin("opt", "--canonicalize", stdin=faulty("wait")) as client:
        wait_until(lambda: waiting_workers(lone) == [worker])
        os.kill(worker, blow)
        wait_until(lambda: has_exited(worker))
        output, errors = finish(client, lone)
    assert (client.returncode, errors) == (0, b"") and b"rested" in output
    assert restarts(lone) == {"killed": 1}
    assert not Path(f"/proc/{worker}").exists()


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP])
def test_idle_workers_and_their_spawner_are_replaced_without_a_request(blow):
    with running_server("--workers=2") as server:
        wait_until(lambda: len(server.workers()) == 2)
        before = children(server.process.pid)
        assert len(before) == 3
        for pid in before:
            os.kill(pid, blow)
        wait_until(lambda: len(now := children(server.process.pid)) == 3 and not now & before)
        assert works(server)


def test_a_crash_spares_the_request_beside_it(faulty_server):
    wait_until(lambda: len(faulty_server.workers()) == 2)
    with faulty_server.begin("opt", stdin=faulty("stall")) as bystander:
        faulty_server.await_metric("busy_workers", 1)
        before = set(faulty_server.workers())
        assert faulty_server.canon("opt", "--canonicalize", stdin=faulty("crash")).returncode == 0
        assert len(before & set(faulty_server.workers())) == 1
        with ThreadPoolExecutor(8) as pool:
            assert all(pool.map(works, [faulty_server] * 32))
        assert bystander.poll() is None


def test_a_client_that_vanishes_frees_its_worker(lone):
    [worker] = lone.workers()
    with lone.begin("opt", stdin=faulty("stall")):
        lone.await_metric("busy_workers", 1)
        assert lone.canon("opt", "--timeout=200ms", stdin=ADD_ZERO).returncode == 2
    wait_until(lambda: has_exited(worker))
    assert works(lone)
    assert restarts(lone) == {"interrupted": 1}


def test_a_deadline_ends_even_the_verifier():
    with running_server("--workers=1", "--default-deadline=1s", program=FAULTY_CANOND) as server:
        def error(*flags):
            result = server.canon("opt", *flags, stdin=faulty("stall"))
            assert result.returncode == 2
            return result.stderr

        # On a stalled machine the deadline may pass before the worker gets to the verifier.
        wait_until(lambda: b"--default-deadline of 1s; it ended while verifying the input" in error())
        assert b"within 300ms" in error("--timeout=300ms")
        assert server.canon("opt", "--canonicalize", "--timeout=1h", stdin=faulty("nap", "ms = 1200")).returncode == 0
        assert server.metrics()['requests_total{outcome="deadline-exceeded",rpc="Canonicalize"}'] >= 1


def test_a_worker_that_has_grown_is_recycled():
    with running_server("--workers=1", "--recycle-bytes=1MiB") as server:
        [worker] = server.workers()
        assert b"arith.constant 30000" in server.canon("opt", "--canonicalize", stdin=add_chain(10_000)).stdout
        wait_until(lambda: has_exited(worker) and len(server.workers()) == 1)
        assert restarts(server) == {"recycled": 1}


def test_workers_die_with_the_server_even_when_busy():
    with running_server("--workers=2", program=FAULTY_CANOND) as server:
        wait_until(lambda: len(server.workers()) == 2)
        with server.begin("opt", stdin=faulty("stall")) as client:
            server.await_metric("busy_workers", 1)
            family = children(server.process.pid)
            server.process.kill()
            wait_until(lambda: all(map(has_exited, family)))
            assert client.wait() == 2


@pytest.mark.parametrize("workers, escaped", [(0, b'"file socket fork"'), (1, b'""')])
def test_a_worker_can_open_no_file_or_socket_and_start_no_process(folder, workers, escaped):
    (folder / "file").touch()
    with running_server(f"--workers={workers}", program=FAULTY_CANOND) as server:
        result = server.canon("opt", "--canonicalize", stdin=faulty("escape", f'path = "{folder}/file"'))
        assert b"escaped = " + escaped in result.stdout


def test_a_worker_holds_no_file_of_the_server(lone):
    assert works(lone)
    [worker] = lone.workers()
    held = {os.readlink(each) for each in Path(f"/proc/{worker}/fd").iterdir() if each.name != "2"}
    assert {name.split(":")[0] for name in held} == {"/dev/null", "/memfd", "socket"}


@pytest.mark.parametrize("workers", [0, 1])
def test_no_location_or_name_makes_the_server_open_a_file(folder, workers):
    os.mkfifo(folder / "pipe")  # Whoever opens it waits forever.
    text = f'func.func @f() -> i32 {{ return loc("{folder}/pipe":1:1) }}'.encode()
    with running_server(f"--workers={workers}") as server:
        result = server.canon("opt", "--timeout=30s", stdin=text)
        assert result.returncode == 1 and result.stderr.startswith(f"{folder}/pipe:1:1: error".encode())
