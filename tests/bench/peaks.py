"""Measures peak resident memory, in megabytes."""

import subprocess
import threading
from contextlib import suppress

from tests.support.programs import Argument, Server, children, status_kilobytes


def peak_of_command(*command: Argument) -> float:
    """A process starts with its parent's peak, so a small parent has to measure it."""
    result = subprocess.run(["time", "--format=%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return int(result.stderr.split()[-1]) / 1024


def peak_with_server(server: Server, *command: Argument) -> float:
    """The sum of the peaks of the client, the server, the spawner and each worker, shared pages included."""
    peaks: dict[int, int] = {}
    done = threading.Event()

    def read() -> None:
        for pid in (server.process.pid, *children(server.process.pid)):
            with suppress(OSError, IndexError):  # A worker may end with its request.
                peaks[pid] = status_kilobytes(pid, "VmHWM")

    def watch() -> None:
        while not done.wait(0.002):
            read()

    (watcher := threading.Thread(target=watch)).start()
    client = peak_of_command(*command)
    done.set()
    watcher.join()
    read()
    return client + sum(peaks.values()) / 1024
