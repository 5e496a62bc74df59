"""Host names in the static client, on a machine whose nsswitch.conf names a module that would crash it.

The client and its server run in namespaces of their own, with private files in /etc and no network but loopback.
"""

import os
import subprocess
import sys

import pytest

from tests.support.files import make
from tests.support.programs import CANON, CANON_OPT, CANOND, SANITIZED, run, running_server, scratch_folder

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitized client is linked dynamically, and may use NSS")

ETC = {
    "nsswitch.conf": b"hosts: myhostname files dns\nservices: myhostname files\n",
    "hosts": b"127.0.0.1 listed.test\n",
    "resolv.conf": b"nameserver 127.0.0.1\n",
}

# It knows one name, whose only address is 127.0.0.1.
DNS_SERVER = r"""
import socket
server = socket.socket(type=socket.SOCK_DGRAM)
server.bind(("127.0.0.1", 53))
print("ready", flush=True)
while True:
    query, client = server.recvfrom(512)
    question = query[12:query.index(0, 12) + 5]
    known = question.startswith(b"\6served\4test\0")
    answers = int(known and question.endswith(b"\0\1\0\1"))
    header = query[:2] + bytes([0x81, 0x80 if known else 0x83, 0, 1, 0, answers, 0, 0, 0, 0])
    server.sendto(header + question + answers * bytes.fromhex("c00c 0001 0001 0000003c 0004 7f000001"), client)
"""


@pytest.fixture(scope="module")
def enter():
    """The command that runs another in the namespaces, where a server listens on port 7433."""
    set_up = "".join(f"mount --bind {name} /etc/{name}; " for name in ETC) + 'ip link set lo up; exec "$@"'
    with scratch_folder() as folder:
        make(folder, ETC)
        with subprocess.Popen(["unshare", "--map-root-user", "--mount", "--net", "sh", "-ec", set_up, "sh",
                               sys.executable, "-c", DNS_SERVER], cwd=folder, stdout=subprocess.PIPE) as dns:
            try:
                assert dns.stdout.readline() == b"ready\n"
                command = ["nsenter", f"--target={dns.pid}", "--user", "--mount", "--net", "--preserve-credentials"]
                (folder / "canond").write_text(f'#!/bin/sh\nexec {" ".join(command)} {CANOND} "$@"\n')
                (folder / "canond").chmod(0o755)
                with running_server(program=folder / "canond", listen="127.0.0.1:7433"):
                    yield command
            finally:
                dns.kill()


@pytest.mark.parametrize("resolver", ["ares", "native"])
@pytest.mark.parametrize(
    "hosts, status",
    [
        ("listed.test", 0),
        ("served.test", 0),
        ("unknown.test", 2),
        ("unknown.test listed.test", 0),
        ("unknown.test served.test", 0),
        ("unknown.test 127.0.0.1", 0),
        ("unknown.test [::ffff:127.0.0.1]", 0),
        ("unknown.test unknown.test", 2),
    ],
)
def test_finds_hosts_without_loading_a_module(enter, folder, resolver, hosts, status):
    addresses = ",".join(f"{host}:7433" for host in hosts.split())
    result = run(*enter, "strace", "-f", "-e", "trace=%file", "-o", folder / "calls", CANON, "status",
                 f"--server={addresses}", env=os.environ | {"GRPC_DNS_RESOLVER": resolver})
    assert result.returncode == status, result.stderr
    assert "libnss_" not in (folder / "calls").read_text()


@pytest.mark.parametrize("program", [CANON, CANON_OPT], ids=lambda path: path.name)
def test_links_no_function_that_looks_anything_up_through_nss(program):
    # Every such function of glibc gets its modules from one of these.
    symbols = set(run("nm", program, check=True).stdout.split())
    assert b"main" in symbols and not symbols & {b"__nss_lookup", b"__nss_lookup_function", b"__nss_next2"}
