"""--local, --fallback-local and canon-opt."""

import json
import subprocess

import pytest

from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL, UNRANKED_SUB, add_chain
from tests.support.programs import (
    CANON, CANON_OPT, FAULTY_CANOND, children, has_exited, mlir_opt, run, running_server, wait_until
)

# Fused locations make it take a second or two.
SLOW = add_chain(6000)
SLOW_FLAGS = ("--canonicalize", "--mlir-print-debuginfo")


def test_a_local_server_does_everything_and_leaves_nothing_behind(folder):
    environment = dict.fromkeys(["HOME", "TMPDIR", "XDG_RUNTIME_DIR"], str(folder)) | {"CANON_SERVER": "unix:/nowhere"}
    options = {"env": environment, "cwd": folder}
    result = run(CANON, "opt", "--local", "--canonicalize", "--trace-out=/dev/stderr", stdin=ADD_ZERO, **options)
    assert result.stdout == ADD_ZERO_CANONICAL and len(json.loads(result.stderr)["steps"]) == 2
    assert b"which crashed" in run(CANON, "--local", "opt", "--canonicalize", stdin=UNRANKED_SUB, **options).stderr

    status = json.loads(run(CANON, "--local", "status", "--format=json", **options).stdout)
    assert all(has_exited(int(pid)) for pid in [status["pid"], *status["workerPids"]])
    assert not list(folder.iterdir())

    (folder / "a.mlir").write_bytes(ADD_ZERO)
    run(CANON, "batch", "--local", "--in-place", ".", check=True, **options)
    assert [path.read_bytes() for path in folder.iterdir()] == [ADD_ZERO_CANONICAL]


def test_a_local_server_ends_with_a_client_that_is_killed(folder):
    (folder / "a.mlir").write_bytes(SLOW)
    command = [CANON, "--local", "opt", *SLOW_FLAGS, folder / "a.mlir"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as client:
        wait_until(lambda: any(len(children(server)) == 2 for server in children(client.pid)))
        [server] = children(client.pid)
        family = {server, *children(server)}
        client.kill()
    wait_until(lambda: all(map(has_exited, family)))


@pytest.mark.parametrize("command", [["opt", "--canonicalize", "a.mlir", "-o", "a.mlir"], ["batch", "--in-place", "."]])
def test_falls_back_when_the_server_is_unreachable(folder, command):
    (folder / "a.mlir").write_bytes(ADD_ZERO)
    result = run(CANON, f"--server=unix:{folder}/none", "--fallback-local", *command, cwd=folder)
    assert result.returncode == 0 and result.stderr.count(b"warning: using a local server") == 1
    assert (folder / "a.mlir").read_bytes() == ADD_ZERO_CANONICAL


def test_falls_back_when_the_server_dies_mid_request():
    with running_server(program=FAULTY_CANOND) as server:
        with server.begin("opt", "--fallback-local", *SLOW_FLAGS, stdin=SLOW) as client:
            server.await_metric("busy_workers", 1)
            server.process.kill()
            output, errors = client.communicate()
    assert client.returncode == 0 and b"arith.constant 18000" in output and b"using a local server" in errors


def test_does_not_fall_back_from_a_refusal():
    with running_server("--max-input-bytes=10") as server:
        assert server.canon("opt", "--fallback-local", stdin=ADD_ZERO).returncode == 2


def test_canon_opt_stands_where_mlir_opt_is_named(server, folder):
    (folder / "opt").write_bytes(ADD_ZERO + b"// -----\n" + add_chain(2))
    for variables in ({"CANON_SERVER": server.address}, {"CANON_LOCAL": "1"}):
        for arguments in (["opt", "-canonicalize", "-split-input-file"], ["--cse", "opt", "-o", "-"], ["opt"]):
            ours, theirs = run(CANON_OPT, *arguments, cwd=folder, env=variables), mlir_opt(*arguments, cwd=folder)
            assert (ours.returncode, ours.stdout) == (theirs.returncode, theirs.stdout)
    assert run(CANON_OPT, "--version", check=True).stdout.startswith(b"canon-opt ")
