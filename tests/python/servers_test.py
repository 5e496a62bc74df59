"""Finding a server, proving oneself to it, and outliving it."""

import asyncio
import os
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import canon
import pytest

from tests.support.keys import TOKEN
from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL, faulty
from tests.support.programs import CANON, FAULTY_CANOND, has_exited, running_server, wait_until
from tests.support.waiting import waiting_workers, wake_until


def test_starts_the_per_user_server_once_and_again_after_it_idles_out(connect, monkeypatch, home):
    monkeypatch.setenv("PATH", str(CANON.parent))
    monkeypatch.setenv("CANON_LOCAL", "1")
    client = connect()
    with ThreadPoolExecutor(4) as threads:
        [first] = set(threads.map(lambda _: client.get_server_info().pid, range(4)))
    os.kill(first, signal.SIGKILL)
    wait_until(lambda: has_exited(first))

    monkeypatch.setenv("CANON_IDLE_TIMEOUT", "1s")
    second = client.get_server_info().pid
    monkeypatch.delenv("CANON_IDLE_TIMEOUT")
    wait_until(lambda: not (home / "canon/canond.sock").exists())
    assert client.optimize(ADD_ZERO).output == ADD_ZERO_CANONICAL
    assert client.get_server_info().pid not in (first, second)
    client.close()


def test_starts_the_server_of_the_named_program_and_follows_a_replacement(monkeypatch, folder):
    shutil.copy(CANON, folder / "own-canon")
    (folder / "canond").symlink_to(FAULTY_CANOND)
    monkeypatch.setenv("CANON_PROGRAM", str(folder / "own-canon"))
    with canon.Client() as early, canon.Client(program=CANON) as late:
        assert "faulty" in early.get_server_info().dialects
        assert "faulty" not in late.get_server_info().dialects
        assert early.optimize(ADD_ZERO).output == ADD_ZERO_CANONICAL


def test_a_relative_program_outlasts_a_change_of_folder(monkeypatch, folder):
    monkeypatch.chdir(CANON.parent)
    with canon.Client(program="./canon") as client:
        monkeypatch.chdir(folder)
        assert client.optimize(ADD_ZERO).output == ADD_ZERO_CANONICAL


def test_says_why_there_is_no_server(connect, monkeypatch, folder):
    monkeypatch.setenv("PATH", str(folder))
    with pytest.raises(canon.UnavailableError, match="cannot run 'canon'.*CANON_PROGRAM"):
        connect().optimize("")
    monkeypatch.setenv("CANON_IDLE_TIMEOUT", "soon")
    with pytest.raises(canon.UnavailableError, match="CANON_IDLE_TIMEOUT"):
        connect(program=CANON).optimize("")
    with pytest.raises(canon.UnavailableError, match=f"no answer from the server at unix:{folder}/none"):
        list(connect(f"unix:{folder}/none").batch([""]))
    with pytest.raises(canon.InvalidArgumentError, match="'http://localhost:1' is not an address"):
        connect("http://localhost:1")


def test_an_argument_wins_over_canon_server(server, monkeypatch, folder):
    with running_server(listen=f"unix:{folder}/a b%41?#") as other:
        monkeypatch.setenv("CANON_SERVER", f"unix:{folder}/a b%41?#")
        assert canon.Client().get_server_info().pid == other.process.pid
        assert canon.Client(server.address).get_server_info().pid == server.process.pid


def test_a_closed_client_does_not_connect_again(client):
    client.get_server_info()
    client.close()
    with pytest.raises(ValueError, match="closed"):
        client.get_server_info()


def test_tls_and_tokens_come_from_arguments_or_variables(keys, monkeypatch):
    flags = [f"--tls-cert={keys}/right-server.pem", f"--tls-key={keys}/right-server.key",
             f"--tls-client-ca={keys}/right-ca.pem", f"--token-file={keys}/tokens"]
    files = {"tls_ca": keys / "right-ca.pem", "tls_cert": keys / "right-client.pem",
             "tls_key": keys / "right-client.key"}
    with running_server(*flags, listen="127.0.0.1:0") as server:
        def optimize(**credentials):
            with canon.Client(server.address, credentials=canon.Credentials(**credentials)) as client:
                [item] = client.batch([ADD_ZERO])
                assert item.result().output == client.optimize(ADD_ZERO).output == ADD_ZERO_CANONICAL

        optimize(**files, token=TOKEN, tls_server_name="canon.test")
        with pytest.raises(canon.UnavailableError, match="if it uses TLS"):
            optimize()
        for name, path in files.items():
            monkeypatch.setenv(f"CANON_{name.upper()}", str(path))
        with pytest.raises(canon.UnauthenticatedError, match="set CANON_TOKEN"):
            optimize()
        monkeypatch.setenv("CANON_TOKEN", TOKEN)
        optimize()
        for wrong in ({"tls_ca": keys / "wrong-ca.pem"}, {"tls_server_name": "other.test"}):
            with pytest.raises(canon.UnavailableError, match="tls_ca vouches"):
                optimize(**wrong)
        monkeypatch.setenv("CANON_TOKEN_FILE", str(keys / "wrong-token"))
        with pytest.raises(canon.UnauthenticatedError):
            optimize()
        optimize(token_file=keys / "tokens")


@pytest.mark.parametrize("credentials, message", [
    ({"token": TOKEN}, "would travel to canon.test:7433 unencrypted"),
    ({"token": "two words"}, "line 1 of the argument token is not a token"),
    ({"token_file": os.devnull}, "holds no token"),
    ({"tls_ca": os.devnull}, "is not a PEM file"),
    ({"tls_ca": "absent.pem"}, "cannot read the certificate authority 'absent.pem'"),
])
def test_bad_credentials_are_refused_before_any_connection(credentials, message):
    with pytest.raises(canon.InvalidArgumentError, match=message):
        canon.Client("canon.test:7433", credentials=canon.Credentials(**credentials))


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_batch_goes_on_at_another_replica(connect, ending):
    sources = [faulty("wait", f"number = {number}") for number in range(4)]
    with (running_server("--workers=1", program=FAULTY_CANOND) as first,
          running_server("--workers=1", program=FAULTY_CANOND) as second, ThreadPoolExecutor(1) as thread):
        items = thread.submit(lambda: list(connect(f"{first.address}, {second.address}").batch(sources)))
        wait_until(lambda: waiting_workers(first, second))
        (first if waiting_workers(first) else second).process.send_signal(ending)
        wake_until(items.done, first, second)
    assert [f"number = {number}" in item.result().text for number, item in enumerate(items.result())] == [True] * 4


@pytest.mark.parametrize("rpc", ["Canonicalize", "CanonicalizeBatch"])
def test_waits_for_a_busy_server(connect, rpc):
    def optimize():
        client = connect(server.address)
        if rpc == "Canonicalize":
            return [client.optimize(ADD_ZERO).output]
        return [item.result().output for item in client.batch([ADD_ZERO] * 3)]

    flags = "--workers=1", "--no-cache", "--max-queue-length=0"
    with running_server(*flags, program=FAULTY_CANOND) as server, ThreadPoolExecutor(1) as thread:
        with server.begin("opt", stdin=faulty("stall")):
            server.await_metric("busy_workers", 1)
            outputs = thread.submit(optimize)
            refusals = f'requests_total{{outcome="overloaded",rpc="{rpc}"}}'
            wait_until(lambda: server.metrics().get(refusals, 0) >= 4)
        assert set(outputs.result()) == {ADD_ZERO_CANONICAL}


def test_a_timeout_ends_a_call_or_an_item(connect, faulty_server):
    with pytest.raises(canon.DeadlineExceededError):
        connect(faulty_server.address, timeout=0.1).optimize(faulty("stall"))
    [item] = connect(faulty_server.address).batch([faulty("stall")], timeout=0.1)
    assert isinstance(item.error, canon.DeadlineExceededError)


@pytest.mark.parametrize("call", [lambda client: client.optimize(faulty("stall")),
                                  lambda client: list(client.batch([faulty("stall")]))], ids=["optimize", "batch"])
def test_an_interrupt_frees_the_worker_and_the_client_goes_on(faulty_server, call):
    def interrupt():
        faulty_server.await_metric("busy_workers", 1)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    # A process that was started in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    faulty_server.await_metric("busy_workers", 0)
    with canon.Client(faulty_server.address) as client, ThreadPoolExecutor(1) as thread:
        thread.submit(interrupt)
        with pytest.raises(KeyboardInterrupt):
            call(client)
        faulty_server.await_metric("busy_workers", 0)
        assert client.optimize(ADD_ZERO).output == ADD_ZERO_CANONICAL


@pytest.mark.parametrize("begin", [lambda client: client.optimize(faulty("stall")),
                                   lambda client: anext(client.batch([faulty("stall")]))], ids=["optimize", "batch"])
def test_a_waiting_task_blocks_no_other_and_frees_its_worker_when_cancelled(faulty_server, begin):
    async def main():
        async with canon.AsyncClient(faulty_server.address) as client:
            stalled = asyncio.ensure_future(begin(client))
            await asyncio.to_thread(faulty_server.await_metric, "busy_workers", 1)
            assert (await client.optimize(ADD_ZERO)).output == ADD_ZERO_CANONICAL
            assert stalled.cancel()
            await asyncio.to_thread(faulty_server.await_metric, "busy_workers", 0)

    faulty_server.await_metric("busy_workers", 0)
    asyncio.run(main())
