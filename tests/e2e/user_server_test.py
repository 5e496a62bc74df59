"""The server that `canon` starts when none is named."""

import json
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL
from tests.support.programs import CANON, CANOND, has_exited, run, wait_until


class Installation:
    """A copy of both programs, and a user of its own."""

    def __init__(self, folder):
        (folder / "bin").mkdir()
        self.client = Path(shutil.copy(CANON, folder / "bin"))
        self.server = Path(shutil.copy(CANOND, folder / "bin"))
        self.runtime = folder / "canon"
        self.environment = {"XDG_RUNTIME_DIR": str(folder), "HOME": str(folder), "CANON_IDLE_TIMEOUT": "60s"}

    def canon(self, *arguments, **options):
        return run(self.client, *arguments, env=self.environment, **options)

    def works(self):
        return self.canon("opt", "--canonicalize", stdin=ADD_ZERO).stdout == ADD_ZERO_CANONICAL

    def pid(self):
        return int(json.loads(self.canon("status", "--format=json").stdout)["pid"])

    def starts(self):
        return (self.runtime / "canond.log").read_text().count("is listening")


@pytest.fixture
def user(folder):
    installation = Installation(folder)
    yield installation
    installation.canon("stop")


def test_starts_once_and_stops(user):
    assert b"no server is running" in user.canon("stop").stderr
    assert user.works() and user.works()
    pid = user.pid()
    assert user.starts() == 1

    assert user.canon("stop").returncode == 0
    assert not (user.runtime / "canond.sock").exists()
    wait_until(lambda: has_exited(pid))


def test_stores_runs_in_the_home_folder_across_restarts(user, folder):
    assert user.works()
    user.canon("stop")
    assert b"fold on arith.addi" in user.canon("trace", "show", "last").stdout
    assert (folder / ".local/share/canon/runs.sqlite").exists()


def test_many_clients_at_once_start_one_server(user):
    with ThreadPoolExecutor(24) as pool:
        assert all(pool.map(Installation.works, [user] * 24))
    assert user.starts() == 1


def test_replaces_a_stale_socket(user):
    pid = user.pid()
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: has_exited(pid))
    assert (user.runtime / "canond.sock").is_socket()
    assert user.works()


def test_replaces_another_build_once(user):
    old = user.pid()
    user.server.unlink()
    shutil.copy(CANOND, user.server)
    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(Installation.works, [user] * 8))
    assert user.pid() != old and user.starts() == 2
    wait_until(lambda: has_exited(old))


def test_replaces_a_server_whose_library_was_rebuilt(user, folder):
    library = Path(shutil.copy(next(Path("/usr/lib").glob("*/libseccomp.so.2")), folder / "bin"))
    user.environment["LD_PRELOAD"] = str(library)
    old = user.pid()
    assert user.pid() == old
    os.utime(library, (1, 1))
    assert user.pid() != old and user.works() and user.starts() == 2


def test_a_program_that_cannot_run_leaves_the_old_server(user):
    old = user.pid()
    user.server.unlink()
    user.server.write_text("#!/bin/sh\necho 'canond: error: broken' >&2; exit 1\n")
    user.server.chmod(0o755)
    assert b"did not start: broken" in user.canon("status").stderr
    assert not has_exited(old)


def test_exits_when_idle(user):
    user.environment["CANON_IDLE_TIMEOUT"] = "300ms"
    pid = user.pid()
    wait_until(lambda: has_exited(pid))
    assert not (user.runtime / "canond.sock").exists()
    assert user.works()


def test_refuses_a_folder_that_others_can_write_to(user):
    user.runtime.mkdir()
    user.runtime.chmod(0o777)
    result = user.canon("status")
    assert result.returncode == 2 and b"not a folder private to this user" in result.stderr


def test_says_why_no_server_starts(user):
    user.server.unlink()
    assert b"there is no canond" in user.canon("status").stderr

    user.server.write_text("#!/bin/sh\nexit 1\n")
    user.server.chmod(0o755)
    result = user.canon("status")
    assert result.returncode == 2 and b"canond.log" in result.stderr


def test_quotes_the_error_of_this_start_and_of_no_earlier_one(user):
    user.server.rename(user.server.with_name("real"))
    for command, said in (('exec "$(dirname "$0")/real" "$@" --load-pass-plugin=/nowhere.so', b"/nowhere.so"),
                          ("echo cannot load libMLIR >&2", b"did not start: cannot load libMLIR\n"),
                          ("exit 1", b"did not start: it gave no reason\n")):
        user.server.write_text(f"#!/bin/sh\n{command}\n")
        user.server.chmod(0o755)
        result = user.canon("status")
        assert result.returncode == 2 and said in result.stderr and b"canond: error" not in result.stderr
