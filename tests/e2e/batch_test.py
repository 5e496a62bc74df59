"""`canon batch`, and the stream under it."""

import json
import os
import pty
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from tests.support.files import make, tree
from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL, DYNAMIC_XOR, add_chain, faulty, waits
from tests.support.programs import CANON, FAULTY_CANOND, mlir_opt, run, running_server, wait_until
from tests.support.stubs import load
from tests.support.waiting import finish, waiting_workers, wake_until


def tally(summary):
    return {key: summary[key] for key in ("changed", "unchanged", "failed", "cached", "recovered") if summary[key]}


def test_mirrors_files_folders_and_lists_and_a_bad_module_fails_alone(folder):
    make(folder, {"in/x/a b.mlir": ADD_ZERO, "in/bad.mlir": b"\n oops", "in/notes.txt": b"oops", "in/out/old.mlir": b"",
                  "one/é.txt": ADD_ZERO_CANONICAL, "listed/c.mlir": DYNAMIC_XOR,
                  "list": "\ufefflisted/c.mlir \r\n\r\none/é.txt\r\nmissing.mlir\r\n".encode()})
    arguments = ("batch", "--out-dir=in/out", "in/", "one/é.txt", "@list")
    with running_server() as server:
        result = server.canon(*arguments, cwd=folder)
        assert result.stdout == b"5 files: 1 changed, 2 unchanged, 2 failed; 0 cached, 1 recovered\n"
        assert result.returncode == 1 and b"\r" not in result.stderr
        for said in (b"in/bad.mlir:2:2: error", b"listed/c.mlir:2:11: warning", b"cannot read 'missing.mlir'"):
            assert said in result.stderr
        assert tree(folder / "in/out") == {"x/a b.mlir": ADD_ZERO_CANONICAL, "é.txt": ADD_ZERO_CANONICAL,
                                           "c.mlir": mlir_opt(stdin=DYNAMIC_XOR).stdout, "old.mlir": b""}

        os.utime(folder / "in/out/c.mlir", (1, 1))
        (folder / "in/out/é.txt").write_bytes(ADD_ZERO_CANONICAL.upper())
        summary = server.json(*arguments, cwd=folder)
    assert tally(summary) == {"changed": 1, "unchanged": 2, "failed": 2, "cached": 4, "recovered": 1}
    assert summary["failedInputs"] == ["in/bad.mlir", "missing.mlir"]
    assert (folder / "in/out/c.mlir").stat().st_mtime == 1
    assert (folder / "in/out/é.txt").read_bytes() == ADD_ZERO_CANONICAL


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--out-dir=out", "a", "b"], b"would both land on 'out/x.mlir'"),
        (["--out-dir=out", "a/x.mlir", "b/x.mlir"], b"would both land on 'out/x.mlir'"),
        (["--out-dir=out", "a", "c"], b"would both land on 'out/x.mlir'"),
        (["--out-dir=./a/", "a"], b"pass --in-place"),
        (["--out-dir=nope/../a", "a"], b"pass --in-place"),
        (["--in-place", "--mlir-elide-elementsattrs-if-larger=1", "a"], b"would lose"),
        (["--out-dir=out", "--root=a", "b"], b"is not below --root"),
        (["--out-dir=out", "@nowhere"], b"cannot read 'nowhere'"),
        (["--out-dir=out", "a", "--canonicalize=disable-patterns=Nope"], b"Nope"),
        (["a"], b"one of --out-dir"),
        (["--check", "--in-place", "a"], b"one of --out-dir"),
    ],
)
def test_refuses_up_front(server, folder, arguments, message):
    make(folder, dict.fromkeys(["a/x.mlir", "a/x.mlir-2.mlir", "b/x.mlir", "c/x.mlir/y.mlir"], ADD_ZERO))
    before = tree(folder)
    result = server.canon("batch", *arguments, cwd=folder)
    assert (result.returncode, result.stdout) == (1, b"") and result.stderr.count(message) == 1
    assert tree(folder) == before


def test_mirrors_paths_below_a_root(server, folder):
    make(folder, {"a/x.mlir": ADD_ZERO, "b/x.mlir": ADD_ZERO, "y.mlir": ADD_ZERO})
    inputs = (folder / "a/x.mlir", "b", "./b", "y.mlir")
    server.canon("batch", "--out-dir=out", "--root=.", *inputs, cwd=folder, check=True)
    assert tree(folder / "out") == dict.fromkeys(["a/x.mlir", "b/x.mlir", "y.mlir"], ADD_ZERO_CANONICAL)


def test_checks_and_rewrites_in_place(server, folder):
    bytecode = mlir_opt("--emit-bytecode", stdin=ADD_ZERO).stdout
    make(folder, {"in/a.mlir": ADD_ZERO, "in/b.mlirbc": bytecode, "in/c.mlir": ADD_ZERO_CANONICAL, "real": ADD_ZERO})
    (folder / "in/link.mlir").symlink_to("../real")
    (folder / "in/a.mlir").chmod(0o640)
    before = tree(folder)
    checked = server.canon("batch", "--check", "in", cwd=folder)
    assert (checked.returncode, checked.stdout) == (1, b"in/a.mlir\nin/b.mlirbc\nin/link.mlir\n")
    assert tree(folder) == before

    server.canon("batch", "--in-place", "in", cwd=folder, check=True)
    after = tree(folder)
    assert after.pop("in/b.mlirbc") == mlir_opt("--canonicalize", "--emit-bytecode", stdin=bytecode).stdout
    assert set(after.values()) == {ADD_ZERO_CANONICAL}
    assert (folder / "in/link.mlir").is_symlink() and (folder / "in/a.mlir").stat().st_mode & 0o777 == 0o640
    assert server.canon("batch", "--check", "in", cwd=folder, check=True).stdout == b""


def test_paths_keep_bytes_that_are_not_utf_8_except_in_json(server, folder):
    good, bad = map(os.fsdecode, (b"caf\xe9.mlir", b"caf\xe8.mlir"))
    make(folder / "in", {good: ADD_ZERO, bad: b"oops"})
    assert server.canon("batch", "--check", "in", cwd=folder).stdout == b"in/caf\xe9.mlir\n"
    summary = server.json("batch", "--check", "in", cwd=folder)
    assert summary["changedInputs"] == summary["failedInputs"] == ["in/caf?.mlir"]
    server.canon("batch", "--out-dir=out", "in", cwd=folder)
    assert tree(folder / "out") == {good: ADD_ZERO_CANONICAL}


def test_in_place_loses_no_edit_and_no_split_marker(faulty_server, folder):
    make(folder, {"edited.mlir": faulty("wait"), "split.mlir": ADD_ZERO + b"// -----\n"})
    with faulty_server.begin("batch", "--in-place", folder, stdin=b"") as client:
        wait_until(lambda: waiting_workers(faulty_server))
        make(folder, {"edited.mlir": b"// An edit.\n"})
        errors = finish(client, faulty_server)[1]
    assert b"has changed since it was read" in errors and b"would lose its split markers" in errors
    assert tree(folder) == {"edited.mlir": b"// An edit.\n", "split.mlir": ADD_ZERO + b"// -----\n"}


def test_is_not_misled_by_links_and_pipes(server, folder):
    make(folder, {"in/a.mlir": ADD_ZERO, "in/b.mlir": ADD_ZERO, "out/b.mlir": b""})
    os.mkfifo(folder / "in/pipe.mlir")
    (folder / "in/loop").symlink_to(".")
    result = server.canon("batch", "--check", "in", cwd=folder)
    assert result.stdout == b"in/a.mlir\nin/b.mlir\n" and b"not following the link" in result.stderr
    (folder / "out/a.mlir").symlink_to("b.mlir")
    assert b"are one file" in server.canon("batch", "--out-dir=out", "in", cwd=folder).stderr


def test_waiting_for_a_worker_does_not_use_up_a_files_time(folder):
    make(folder, {"a.mlir": faulty("stall")})
    with running_server("--workers=1", program=FAULTY_CANOND) as server:
        with server.begin("opt", "--canonicalize", stdin=faulty("wait")) as blocker:
            wait_until(lambda: waiting_workers(server))
            with server.begin("batch", "--check", "--timeout=100ms", folder, stdin=b"") as job:
                server.await_metric("queue_length", 1)
                time.sleep(0.5)  # The test holds for any longer pause.
                assert job.poll() is None and server.metrics()["queue_length"] == 1
                finish(blocker, server)
                assert b"a.mlir: no result within" in job.communicate()[1]


def test_an_item_past_a_limit_fails_alone(folder):
    make(folder, {"in/huge.mlir": b" " * (5 << 20), "in/large.mlir": b" " * 2000, "in/slow.mlir": faulty("stall"),
                  "in/good.mlir": ADD_ZERO})
    with running_server("--max-input-bytes=1000", program=FAULTY_CANOND) as server:
        server.canon("batch", "--out-dir=cached", "in/good.mlir", cwd=folder)  # A hit needs none of the time.
        result = server.canon("batch", "--out-dir=out", "in", "--timeout=1s", "--streams=1", cwd=folder)
    assert result.returncode == 2 and result.stderr.count(b"--max-input-bytes") == 2
    assert b"in/slow.mlir: no result within" in result.stderr
    assert tree(folder / "out") == {"good.mlir": ADD_ZERO_CANONICAL}


def test_shows_a_progress_bar_on_a_terminal(server, folder):
    make(folder, {"in/a.mlir": ADD_ZERO, "in/b.mlir": b"oops"})
    screen, terminal = pty.openpty()
    subprocess.run([CANON, f"--server={server.address}", "batch", "--out-dir=out", "in"], cwd=folder, stderr=terminal)
    shown = os.read(screen, 1 << 16)
    assert b"....] 0/2" in shown and b"\x1b[Kin/b.mlir:1:1: error" in shown and shown.endswith(b"\r\x1b[K")


def test_waits_out_an_overloaded_server(folder):
    make(folder, waits(40))
    with running_server("--workers=1", "--max-queue-length=0", program=FAULTY_CANOND) as server:
        with server.begin("batch", f"--out-dir={folder}/out", folder / "in", stdin=b"") as job:
            wait_until(lambda: server.metrics().get('requests_total{outcome="overloaded",rpc="CanonicalizeBatch"}'))
            assert finish(job, server)[0].startswith(b"40 files: 40 changed")


def test_after_ctrl_c_another_run_finishes_the_job(faulty_server, folder):
    make(folder, waits(100))
    arguments = ("batch", f"--out-dir={folder}/out", folder / "in")
    with faulty_server.begin(*arguments, stdin=b"") as client:
        wake_until(lambda: len(list(folder.glob("out/*.mlir"))) >= 10, faulty_server)
        client.send_signal(signal.SIGINT)
        assert b"not done" in client.communicate()[1] and client.returncode == 128 + signal.SIGINT
    done = tree(folder / "out")
    assert all(name.endswith(".mlir") and b"rested" in text for name, text in done.items())
    with faulty_server.begin(*arguments, "--format=json", stdin=b"") as client:
        summary = json.loads(finish(client, faulty_server)[0])
    assert summary["changed"] == 100 and summary["cached"] >= len(done)


def test_gives_up_on_a_server_that_is_not_there(folder):
    make(folder, {"a.mlir": ADD_ZERO})
    result = run(CANON, "batch", f"--server=unix:{folder}/none", "--out-dir=out", "a.mlir", cwd=folder)
    assert result.returncode == 2 and result.stderr.count(b"no answer from the server") == 1


def test_the_stream_answers_out_of_order_and_by_id(faulty_server, stubs):
    items, _ = load("canon.v1.batch")
    stub = load("canon.v1.service")[1].CanonServiceStub(grpc.insecure_channel(faulty_server.address))
    requests = {"slow": {"input": faulty("wait", "slow")}, "wrong": {"config": {"max_iterations": -5}},
                "quick": {"input": ADD_ZERO}}
    results = stub.CanonicalizeBatch(
        items.CanonicalizeBatchRequest(id=name, request=request) for name, request in requests.items()
    )
    wrong, quick = next(results), next(results)
    with ThreadPoolExecutor(1) as reader:
        wake_until((rest := reader.submit(list, results)).done, faulty_server)
    [slow] = rest.result()
    assert (wrong.id, wrong.error.code, wrong.error.retryable) == ("wrong", 3, False)
    assert (quick.id, quick.response.output, slow.id) == ("quick", ADD_ZERO_CANONICAL, "slow")


def test_a_client_that_does_not_read_holds_the_stream_back(server, stubs):
    items, _ = load("canon.v1.batch")
    channel = grpc.insecure_channel(server.address, [("grpc.http2.bdp_probe", 0)])
    item = items.CanonicalizeBatchRequest(request={"input": add_chain(3000), "config": {"max_iterations": 0}})
    taken = threading.Semaphore(0)

    def supply():
        for _ in range(1000):
            taken.release()
            yield item

    results = load("canon.v1.service")[1].CanonServiceStub(channel).CanonicalizeBatch(supply())
    ahead = 0
    while taken.acquire(timeout=1):
        ahead += 1
    assert ahead < 500
    assert sum(1 for result in results if result.response.output) == 1000
