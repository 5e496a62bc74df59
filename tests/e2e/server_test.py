"""`canond` as a process: its addresses, folders and limits."""

import itertools
import json
import resource
import stat
from pathlib import Path

import pytest

from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL
from tests.support.programs import CANOND, SANITIZED, mlir_opt, run, running_server


def works(server):
    return server.canon("opt", "--canonicalize", "--timeout=60s", stdin=ADD_ZERO).stdout == ADD_ZERO_CANONICAL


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


def test_loopback_may_stop_it_only_if_that_is_allowed():
    with running_server(listen="127.0.0.1:0") as server:
        refused = server.canon("stop")
        assert refused.returncode == 2 and b"--allow-loopback-stop" in refused.stderr and works(server)
    with running_server("--allow-loopback-stop", listen="127.0.0.1:0") as server:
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
        ("--metrics-listen=0.0.0.0:0", b"--allow-insecure"),
        ("--tls-cert=/dev/null", b"--tls-key"),
        ("--token-file=/dev/null", b"holds no token"),
        ("--token-file=/nowhere", b"cannot read"),
        ("--function-local-dialects=arith,nope", b"no dialect 'nope'"),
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


@pytest.mark.skipif(SANITIZED, reason="a sanitizer reserves terabytes")
def test_serves_under_a_limit_on_address_space():
    with running_server(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))) as server:
        assert works(server)


@pytest.mark.parametrize("workers", [0, 1])
def test_takes_deeply_nested_regions(workers):
    text = b"module {" * 5000 + b"}" * 5000
    with running_server(f"--workers={workers}") as server:
        assert server.canon("opt", "--canonicalize", stdin=text).stdout.count(b"module {") == 5000


def test_refuses_text_and_bytecode_that_nest_past_the_limit():
    def nested(depth):
        return b'// {{{{\nmodule attributes {a.b = "{{\\"{{"} {' + b"module {" * (depth - 1) + b"}" * depth

    with running_server("--max-nesting=3") as server:
        assert server.canon("opt", stdin=nested(3)).returncode == 0
        assert server.canon("opt", stdin=mlir_opt("--emit-bytecode", stdin=nested(3)).stdout).returncode == 0
        for deep in (nested(4), nested(1_000_000), mlir_opt("--emit-bytecode", stdin=nested(5)).stdout):
            result = server.canon("opt", stdin=deep)
            assert result.returncode == 2
            assert b"more than 3 levels" in result.stderr and b"--max-nesting" in result.stderr


def test_makes_its_data_folder_private_unless_that_holds_other_things(folder):
    for name in ("own", "shared"):
        (folder / name).mkdir()
        (folder / name).chmod(0o755)
    (folder / "shared/notes").touch()
    for name, mode in (("new", 0o700), ("own", 0o700), ("shared", 0o755)):
        with running_server(f"--data-dir={folder / name}"):
            assert stat.S_IMODE((folder / name).stat().st_mode) == mode
            assert stat.S_IMODE((folder / name / "runs.sqlite").stat().st_mode) == 0o600


@pytest.mark.parametrize("size", [1001, 8 << 20])
def test_refuses_an_input_past_its_limit(size):
    with running_server("--max-input-bytes=1000") as server:
        assert server.canon("opt", stdin=b" " * 1000).returncode == 0
        result = server.canon("opt", stdin=b" " * size)
        assert result.returncode == 2 and b"--max-input-bytes is 1000" in result.stderr
