"""A system without seccomp, such as qemu-user."""

import ctypes
import errno

import pytest

from tests.support.modules import UNRANKED_SUB
from tests.support.programs import CANON, CANOND, run, running_server

LIBSECCOMP = ctypes.CDLL("libseccomp.so.2")
LIBSECCOMP.seccomp_init.restype = ctypes.c_void_p
ALLOW, FAIL_WITH, EQUALS, PR_SET_SECCOMP = 0x7FFF0000, 0x00050000, 4, 22


def take_seccomp_away():
    """Installs a filter under which every way to install another fails, as it does in qemu-user."""
    rules = ctypes.c_void_p(LIBSECCOMP.seccomp_init(ALLOW))
    add_rule = LIBSECCOMP.seccomp_rule_add_array
    number_of = LIBSECCOMP.seccomp_syscall_resolve_name
    first_argument = (ctypes.c_uint32 * 6)(0, EQUALS, PR_SET_SECCOMP)
    assert add_rule(rules, FAIL_WITH | errno.ENOSYS, number_of(b"seccomp"), 0, None) == 0
    assert add_rule(rules, FAIL_WITH | errno.EINVAL, number_of(b"prctl"), 1, first_argument) == 0
    assert LIBSECCOMP.seccomp_load(rules) == 0


def recovers(result):
    return result.returncode == 0 and b"which crashed" in result.stderr


@pytest.mark.parametrize("flags", [["--local"], []], ids=["local", "per-user"])
def test_a_server_of_ones_own_runs_and_still_recovers(folder, flags):
    options = {"env": dict.fromkeys(["HOME", "XDG_RUNTIME_DIR"], str(folder)), "preexec_fn": take_seccomp_away}
    try:
        assert recovers(run(CANON, "opt", *flags, "--canonicalize", stdin=UNRANKED_SUB, **options))
    finally:
        run(CANON, "stop", **options)


def test_a_shared_server_names_the_flag_that_lets_it_run(folder):
    result = run(CANOND, f"--listen=unix:{folder}/socket", f"--data-dir={folder}", preexec_fn=take_seccomp_away)
    assert result.returncode == 1 and b"seccomp" in result.stderr and b"--allow-unconfined" in result.stderr
    with running_server("--allow-unconfined", preexec_fn=take_seccomp_away) as server:
        assert recovers(server.canon("opt", "--canonicalize", stdin=UNRANKED_SUB))
        assert "the workers are not confined" in server.log.read_text()
