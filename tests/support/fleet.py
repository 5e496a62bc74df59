"""Replicas on loopback, and HAProxy in front of them."""

import os
import socket
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from tests.support.programs import FAULTY_CANOND, ROOT, Server, free_port, running_server, scratch_folder, wait_until

HAPROXY = "/usr/sbin/haproxy"
HAPROXY_CONFIG = ROOT / "deploy/haproxy/haproxy.cfg"


@contextmanager
def running_replicas(*flags: str, tcp: bool = True, **options: Any) -> Iterator[list[Server]]:
    with ExitStack() as stack:
        yield [
            stack.enter_context(running_server("--workers=2", *flags, program=FAULTY_CANOND,
                                               listen=f"127.0.0.1:{free_port()}" if tcp else None, **options))
            for _ in range(3)
        ]


def items_served(replica: Server) -> int:
    return replica.log.read_text().count("rpc=CanonicalizeBatch outcome=ok")


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running_haproxy(replicas: list[Server], **variables: str | Path) -> Iterator[Server]:
    """With the configuration that is shipped."""
    port = free_port()
    environment = os.environ | {f"CANON_REPLICA_{i}": each.address for i, each in enumerate(replicas, 1)}
    environment |= {"CANON_BIND": f"127.0.0.1:{port}"} | {name: str(value) for name, value in variables.items()}
    with scratch_folder() as folder, (folder / "log").open("wb") as log:
        process = subprocess.Popen([HAPROXY, "-f", HAPROXY_CONFIG], env=environment, stderr=log)
        try:
            wait_until(lambda: is_listening(port) or process.poll() is not None)
            if process.poll() is not None:
                raise RuntimeError((folder / "log").read_text())
            yield Server(process, f"127.0.0.1:{port}", folder / "log")
        finally:
            process.kill()
            process.wait()
