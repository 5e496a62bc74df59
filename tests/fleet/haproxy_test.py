"""Three replicas and a PostgreSQL behind HAProxy, with the configuration that is shipped."""

import signal
import socket
import struct

import pytest

from tests.support.files import make, tree
from tests.support.fleet import HAPROXY, HAPROXY_CONFIG, items_served, running_haproxy, running_replicas
from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL, add_chain, faulty, waits
from tests.support.programs import mlir_opt, run, running_server, wait_until
from tests.support.waiting import finish, waiting_workers, wake_until


def test_a_batch_outlives_a_killed_and_a_drained_replica(postgres, folder):
    chains = {f"in/{i}-chain.mlir": add_chain(i) for i in range(0, 600, 10)}
    make(folder, waits(600) | chains)
    with running_replicas(f"--store={postgres.create_database()}", "--drain-delay=1s") as replicas:
        killed, drained, spared = replicas
        with running_haproxy(replicas) as proxy:
            with proxy.begin("batch", f"--out-dir={folder}/out", folder / "in", stdin=b"") as job:
                for each in replicas:
                    wake_until(lambda: items_served(each) >= 10, each)
                killed.process.kill()
                drained.process.terminate()
                wake_until(lambda: drained.process.poll() is not None, drained)
                assert drained.process.returncode == 0 and job.poll() is None
                summary, errors = finish(job, *replicas)
            assert (job.returncode, errors) == (0, b"") and summary.startswith(b"660 files: 660 changed")

            outputs = tree(folder / "out")
            assert all(b"number = %d : i64, rested" % i in outputs[f"{i}.mlir"] for i in range(600))
            for name, text in chains.items():
                assert outputs[name.removeprefix("in/")] == mlir_opt("--canonicalize", stdin=text).stdout

            for gone in (killed, drained):
                run_id = gone.log.read_text().split(" run=")[1].split()[0]
                with spared.begin("trace", "show", run_id, "--diff", stdin=b"") as replay:
                    assert b"\n  - " in finish(replay, spared)[0]
            assert proxy.json("batch", "--check", folder / "in")["cached"] == 660


def test_a_draining_replica_gets_no_new_calls_and_finishes_its_own():
    with running_replicas("--drain-delay=1h") as replicas, running_haproxy(replicas) as proxy:
        with proxy.begin("opt", "--canonicalize", stdin=faulty("wait")) as slow:
            wait_until(lambda: waiting_workers(*replicas))
            [busy] = (each for each in replicas if waiting_workers(each))
            busy.process.terminate()
            wait_until(lambda: "is stopping" in proxy.log.read_text())
            others = {each.process.pid for each in replicas if each is not busy}
            assert {int(proxy.json("status")["pid"]) for _ in range(8)} == others
            assert b"rested" in finish(slow, *replicas)[0]
        assert "rpc=Canonicalize outcome=ok" in busy.log.read_text()


def test_a_call_whose_replica_dies_goes_to_another_and_a_restarted_one_returns():
    with running_replicas() as replicas, running_haproxy(replicas) as proxy:
        with proxy.begin("opt", "--canonicalize", stdin=faulty("wait")) as slow:
            wait_until(lambda: waiting_workers(*replicas))
            [busy] = (each for each in replicas if waiting_workers(each))
            busy.process.kill()
            output, errors = finish(slow, *replicas)
        assert errors == b"" and b"rested" in output
        with running_server(listen=busy.address) as restarted:
            wait_until(lambda: int(proxy.json("status")["pid"]) == restarted.process.pid)


def test_a_replica_that_hangs_holds_up_no_batch(folder):
    make(folder, waits(200))
    with running_replicas() as replicas, running_haproxy(replicas) as proxy:
        with proxy.begin("batch", f"--out-dir={folder}/out", folder / "in", stdin=b"") as job:
            wait_until(lambda: all(waiting_workers(each) for each in replicas))
            replicas[0].process.send_signal(signal.SIGSTOP)
            assert finish(job, *replicas)[0].startswith(b"200 files: 200 changed")
        assert "replica1 is DOWN" in proxy.log.read_text()


def test_passes_a_large_module_and_no_stop():
    text = add_chain(150_000)
    with running_replicas() as replicas, running_haproxy(replicas) as proxy:
        assert proxy.canon("opt", stdin=text).stdout == mlir_opt(stdin=text).stdout
        assert proxy.canon("stop").returncode == 2
        assert not any("stopping" in each.log.read_text() for each in replicas)


def test_with_no_replica_left_the_client_says_so(folder):
    make(folder, {"a.mlir": ADD_ZERO})
    with running_replicas() as replicas, running_haproxy(replicas) as proxy:
        for each in replicas:
            each.process.kill()
        for command in (["opt"], ["batch", "--check"]):
            result = proxy.canon(*command, folder / "a.mlir")
            assert result.returncode == 2 and b"no answer from the server" in result.stderr


@pytest.mark.parametrize("token, status", [("right-token", 0), ("wrong-token", 2)])
def test_tls_on_both_sides_and_a_token_passed_through(keys, folder, token, status):
    (folder / "proxy.pem").write_text((keys / "right-server.pem").read_text() + (keys / "right-server.key").read_text())
    flags = ("--tls-cert=right-server.pem", "--tls-key=right-server.key", "--token-file=tokens")
    with running_replicas(*flags, cwd=keys) as replicas:
        replicas[0].process.kill()
        tls = {"CANON_PROXY_PEM": folder / "proxy.pem", "CANON_REPLICA_CA": keys / "right-ca.pem",
               "CANON_REPLICA_NAME": "canon.test"}
        with running_haproxy(replicas, **tls) as proxy:
            wait_until(lambda: "replica1 is DOWN" in proxy.log.read_text())
            result = proxy.canon("opt", "--canonicalize", "--tls-ca=right-ca.pem", f"--token-file={token}",
                                 stdin=ADD_ZERO, cwd=keys)
    assert (result.returncode, result.stdout) == (status, b"" if status else ADD_ZERO_CANONICAL)


def test_a_certificate_for_another_name_passes_neither_a_call_nor_a_health_check(keys):
    with running_replicas("--tls-cert=right-server.pem", "--tls-key=right-server.key", cwd=keys) as replicas:
        tls = {"CANON_REPLICA_CA": keys / "right-ca.pem", "CANON_REPLICA_NAME": "other.test"}
        with running_haproxy(replicas, **tls) as proxy:
            assert proxy.canon("status").returncode == 2
            wait_until(lambda: all(f"replica{number} is DOWN" in proxy.log.read_text() for number in (1, 2, 3)))
            assert "Server presented an SSL certificate different" in proxy.log.read_text()


@pytest.mark.parametrize("name", [{}, {"CANON_REPLICA_NAME": ""}], ids=["unset", "empty"])
def test_tls_to_the_replicas_needs_their_name(keys, name):
    result = run(HAPROXY, "-c", "-f", HAPROXY_CONFIG, env={"CANON_REPLICA_CA": str(keys / "right-ca.pem"), **name})
    assert result.returncode != 0 and b"needs CANON_REPLICA_NAME" in result.stderr


def test_offers_clients_a_window_of_4_mib():
    settings_frame, initial_window_size = 4, 4
    with running_replicas() as replicas, running_haproxy(replicas) as proxy:
        host, port = proxy.address.split(":")
        with socket.create_connection((host, int(port))) as connection, connection.makefile("rb") as wire:
            connection.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes([0, 0, 0, settings_frame, 0, 0, 0, 0, 0]))
            header = wire.read(9)
            assert header[3] == settings_frame
            settings = dict(struct.iter_unpack(">HI", wire.read(int.from_bytes(header[:3], "big"))))
    assert settings.get(initial_window_size) == 4 << 20
