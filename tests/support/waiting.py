"""Holds requests in their workers, so that a test can act in the middle of one without racing it.

The op faulty.wait blocks its worker until the worker gets SIGURG.
"""

import os
import signal
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from tests.support.programs import Server, children, wait_until


def waiting_workers(*servers: Server) -> list[int]:
    found = []
    for pid in (pid for server in servers for pid in children(server.process.pid)):
        with suppress(OSError):  # The worker may have ended.
            caught = int(Path(f"/proc/{pid}/status").read_text().split("SigCgt:")[1].split()[0], 16)
            if caught >> (signal.SIGURG - 1) & 1:
                found.append(pid)
    return found


def wake_until(condition: Callable[[], object], *servers: Server) -> None:
    """Lets the servers' waiting workers go on, a request at a time, until `condition` holds."""
    def step() -> bool:
        if condition():
            return True
        for pid in waiting_workers(*servers):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGURG)
        return False

    wait_until(step, timeout=120)


def finish(client: subprocess.Popen[bytes], *servers: Server) -> tuple[bytes, bytes]:
    """Lets `client` run to its end, and returns its stdout and stderr."""
    with ThreadPoolExecutor(1) as reader:
        printed = reader.submit(client.communicate)
        try:
            wake_until(printed.done, *servers)
        finally:
            client.kill()
        return printed.result()
