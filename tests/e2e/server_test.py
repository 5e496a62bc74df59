"""`canond` as a process: its addresses, limits and lifetime."""

import itertools
import json
import resource
import signal
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL, ENDLESS
from tests.support.programs import CANON, CANOND, mlir_opt, run, running_server, wait_until


def works(server):
    return server.canon("opt", "--canonicalize", "--timeout=60s", stdin=ADD_ZERO).stdout == ADD_ZERO_CANONICAL


def cpu_ticks(server):
    return int(Path(f"/proc/{server.process.pid}/stat").read_text().split()[13])


def start_endless_request(server):
    before = cpu_ticks(server)
    client = subprocess.Popen([CANON, f"--server={server.address}", "opt", "--canonicalize"], stdin=subprocess.PIPE)
    client.stdin.write(ENDLESS)
    client.stdin.close()
    wait_until(lambda: cpu_ticks(server) > before + 10)
    return client


def test_describes_itself(server):
    info = json.loads(server.canon("status", "--format=json").stdout)
    assert info["mlirVersion"].encode() in mlir_opt("--version").stdout
    assert ",".join(info["dialects"]) == mlir_opt("--show-dialects").stdout.decode().split()[-1]
    assert int(info["pid"]) == server.process.pid
    assert int(info["limits"]["maxInputBytes"]) >= 256 << 20


def test_serves_tcp_and_does_not_share_its_port():
    with running_server(listen="127.0.0.1:0") as server:
        assert works(server)
        second = run(CANOND, f"--listen={server.address}")
        assert second.returncode == 1 and b"cannot listen on" in second.stderr
        assert server.canon("stop").returncode == 0
        assert server.process.wait(60) == 0


def test_a_socket_may_have_any_name_and_is_private(folder):
    path = folder / "a b?#%41"
    with running_server(listen=f"unix:{path}") as server:
        assert works(server)
        assert list(folder.iterdir()) == [path]
        assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_never_takes_a_path_that_is_in_use(server, folder):
    assert b"already listening" in run(CANOND, f"--listen={server.address}").stderr
    assert works(server)
    (folder / "file").write_text("precious")
    assert b"not a socket" in run(CANOND, f"--listen=unix:{folder}/file").stderr
    assert (folder / "file").read_text() == "precious"


@pytest.mark.parametrize(
    "flag, message",
    [
        ("--listen=0.0.0.0:0", b"--allow-insecure"),
        ("--listen=:0", b"not an address"),
        ("--listen=unix:/nowhere/socket", b"No such file"),
        ("--idle-timeout=0", b"positive duration"),
        ("--max-input-bytes=3GiB", b"--max-input-bytes"),
    ],
)
def test_refuses_a_wrong_flag(flag, message, folder):
    result = run(CANOND, flag, env={"XDG_RUNTIME_DIR": str(folder)})
    assert result.returncode == 1 and message in result.stderr


def test_no_answer_depends_on_an_earlier_request(server):
    files = sorted((Path(__file__).parent / "history").glob("*.mlir"))
    expected = {path: mlir_opt("--canonicalize", path).stdout for path in files}
    assert len(set(expected.values())) == 4
    for path in itertools.chain.from_iterable(itertools.permutations(files, 2)):
        assert server.canon("opt", "--canonicalize", path).stdout == expected[path]


def test_takes_a_module_of_256_mib(server):
    size = 128 << 20
    text = b'module attributes {a.weights = dense<"0x%s"> : tensor<%dxi8>} {\n}\n\n' % (b"01AB" * (size // 2), size)
    result = server.canon("opt", "--canonicalize", stdin=text)
    same = result.stdout == text  # Apart, or a failure would print both.
    assert same, result.stderr


def test_serves_under_a_limit_on_address_space():
    with running_server(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))) as server:
        assert works(server)


def test_takes_deeply_nested_regions(server):
    text = b"module {" * 5000 + b"}" * 5000
    assert server.canon("opt", "--canonicalize", stdin=text).stdout.count(b"module {") == 5000


@pytest.mark.parametrize("size", [1001, 8 << 20])
def test_refuses_an_input_past_its_limit(size):
    with running_server("--max-input-bytes=1000") as server:
        assert server.canon("opt", stdin=b" " * 1000).returncode == 0
        result = server.canon("opt", stdin=b" " * size)
        assert result.returncode == 2 and b"--max-input-bytes is 1000" in result.stderr


def test_a_request_without_a_deadline_gets_the_default():
    with running_server("--default-deadline=200ms") as server:
        result = server.canon("opt", "--canonicalize", stdin=ENDLESS)
        assert result.returncode == 2 and b"--default-deadline of 200ms" in result.stderr
        assert works(server)


def test_requests_run_beside_one_that_never_ends():
    with running_server("--workers=2") as server, start_endless_request(server) as endless:
        with ThreadPoolExecutor(8) as pool:
            all_worked = all(pool.map(works, [server] * 32))
        still_running = endless.poll() is None
        endless.kill()
        assert all_worked and still_running


def test_a_client_that_vanishes_frees_its_worker():
    with running_server("--workers=1") as server, start_endless_request(server) as endless:
        waiting = server.canon("opt", "--timeout=200ms", stdin=ADD_ZERO)
        endless.kill()
        assert waiting.returncode == 2
        assert works(server)


def test_sigterm_removes_the_socket_and_then_waits_for_requests(folder):
    with running_server(listen=f"unix:{folder}/socket") as server, start_endless_request(server) as endless:
        server.process.send_signal(signal.SIGTERM)
        wait_until(lambda: not list(folder.iterdir()))
        still_serving = (server.process.poll(), endless.poll()) == (None, None)
        endless.kill()
        assert still_serving
        assert server.process.wait(60) == 0
