"""A client that is given several addresses."""

import signal
from dataclasses import replace

import pytest

from tests.support.files import make, tree
from tests.support.fleet import items_served, running_replicas
from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL, faulty, waits
from tests.support.programs import CANON, free_port, run, wait_until
from tests.support.waiting import finish, waiting_workers, wake_until


def all_of(replicas):
    return replace(replicas[0], address=",".join(each.address for each in replicas))


@pytest.mark.parametrize("tcp", [True, False], ids=["tcp", "unix"])
def test_a_batch_spreads_and_resends_what_was_left_unanswered(folder, tcp):
    make(folder, waits(200))
    with running_replicas(tcp=tcp) as replicas:
        with all_of(replicas).begin("batch", f"--out-dir={folder}/out", folder / "in", stdin=b"") as job:
            for each in replicas:
                wake_until(lambda: items_served(each) >= 5, each)
            replicas[0].process.kill()
            replicas[1].process.terminate()
            wake_until(lambda: replicas[1].process.poll() is not None, replicas[1])
            assert replicas[1].process.returncode == 0 and job.poll() is None
            assert finish(job, *replicas)[0].startswith(b"200 files: 200 changed, 0 unchanged, 0 failed")
    outputs = tree(folder / "out")
    assert all(b"number = %d : i64, rested" % i in outputs[f"{i}.mlir"] for i in range(200))


def test_short_commands_spread_and_pass_over_a_dead_and_a_draining_replica():
    with running_replicas("--drain-delay=1h") as replicas:
        fleet = all_of(replicas)
        fleet.address = fleet.address.replace("127.0.0.1", "localhost", 1)
        seen = set()
        wait_until(lambda: seen.add(fleet.json("status")["pid"]) or len(seen) == 3)
        replicas[0].process.kill()
        replicas[1].process.terminate()
        wait_until(lambda: "stopping" in replicas[1].log.read_text())
        assert {int(fleet.json("status")["pid"]) for _ in range(10)} == {replicas[2].process.pid}


def test_a_call_whose_replica_dies_goes_to_another():
    padding = b"//" + b" " * (1 << 20) + b"\n"  # More than gRPC keeps for a retry by default.
    with running_replicas() as replicas:
        with all_of(replicas).begin("opt", "--canonicalize", stdin=padding + faulty("wait")) as slow:
            wait_until(lambda: waiting_workers(*replicas))
            next(each for each in replicas if waiting_workers(each)).process.kill()
            output, errors = finish(slow, *replicas)
    assert errors == b"" and b"rested" in output


def test_a_replica_that_takes_no_connection_is_passed_over(folder):
    make(folder, {f"in/{i}.mlir": faulty("count", f"n = {i + 1}") for i in range(20)})
    with running_replicas() as replicas:
        replicas[0].process.send_signal(signal.SIGSTOP)
        assert all_of(replicas).canon("opt", "--canonicalize", stdin=ADD_ZERO).stdout == ADD_ZERO_CANONICAL
        assert all_of(replicas).json("batch", "--check", folder / "in")["changed"] == 20


def test_tls_takes_the_first_host_or_the_name_given(keys):
    with running_replicas("--tls-cert=right-server.pem", "--tls-key=right-server.key", cwd=keys) as replicas:
        for name, status in (([], 0), (["--tls-server-name=canon.test"], 0), (["--tls-server-name=other.test"], 2)):
            assert all_of(replicas).canon("status", "--tls-ca=right-ca.pem", *name, cwd=keys).returncode == status


@pytest.mark.parametrize(
    "addresses, command, status, message",
    [
        ("{port},{port}", "status", 2, b"no answer from the server at 127.0.0.1:"),
        ("{port},unix:{folder}/socket", "status", 1, b"mixes unix:PATH and HOST:PORT"),
        ("{port},", "status", 1, b"is not an address"),
        ("{port},{port}", "stop", 1, b"one"),
    ],
)
def test_says_what_is_wrong_with_a_list(folder, addresses, command, status, message):
    result = run(CANON, command, "--server=" + addresses.format(port=f"127.0.0.1:{free_port()}", folder=folder))
    assert result.returncode == status and message in result.stderr
