"""Runs canon, canond and mlir-opt for the tests."""

import json
import os
import random
import re
import signal
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Under `bazel test` the programs lie among the sources.
ROOT = Path(__file__).absolute().parents[2]
BIN = ROOT if "TEST_SRCDIR" in os.environ else ROOT / "bazel-bin"
CANON = BIN / "client/canon"
CANON_OPT = BIN / "client/canon-opt"
# tests/conformance/mlir21 names a server and an oracle of its own.
CANOND = Path(os.environ.get("CANON_TEST_CANOND", BIN / "server/canond"))
FAULTY_CANOND = BIN / "server/testing/faulty_canond"
EXAMPLES = ROOT / "docs/examples"
MLIR_OPT = os.environ.get("CANON_TEST_MLIR_OPT", "mlir-opt-22")

SANITIZED = "CANON_SANITIZER" in os.environ

Argument = str | bytes | Path
Finished = subprocess.CompletedProcess[bytes]


def run(*command: Argument, stdin: bytes = b"", timeout: float = 120, **options: Any) -> Finished:
    return subprocess.run(command, input=stdin, capture_output=True, timeout=timeout, **options)


def mlir_opt(*arguments: Argument, **options: Any) -> Finished:
    return run(MLIR_OPT, *arguments, **options)


def mlir_opt_varies(*arguments: Argument, **options: Any) -> bool:
    """A few passes go by addresses or read memory that is not theirs, so mlir-opt has no one output to compare with.

    Half of the runs have canond's allocator, which lays the heap out in another way.
    """
    environments = [os.environ, {**os.environ, "LD_PRELOAD": "libmimalloc.so.2"}] * 10
    return len({mlir_opt(*arguments, env=each, **options).stdout for each in environments}) > 1


def count_ops(module: bytes) -> int:
    """Without the module around them."""
    generic = mlir_opt("--mlir-print-op-generic", stdin=module, check=True).stdout
    return len(re.findall(rb'"\w+\.[\w.]+"\(', generic)) - 1


def wait_until(condition: Callable[[], object], timeout: float = 60) -> None:
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"still waiting after {timeout} s")
        time.sleep(0.01)


def free_port() -> int:
    """For a program that cannot pick its own. It lies below the ports that the system hands out."""
    while True:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port := random.randrange(20_000, 32_000)))
            return port


def has_exited(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def children(pid: int) -> set[int]:
    found: set[int] = set()
    for task in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):  # The thread may have ended.
            found.update(map(int, task.read_text().split()))
    return found


def status_kilobytes(pid: int, field: str) -> int:
    """A figure of /proc/PID/status, such as VmRSS."""
    return int(Path(f"/proc/{pid}/status").read_text().split(field + ":")[1].split()[0])


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder whose path, unlike that of Bazel's, is short enough for a socket."""
    with tempfile.TemporaryDirectory(prefix="canon-test-", dir="/tmp") as folder:
        yield Path(folder)


@dataclass
class Server:
    process: subprocess.Popen[bytes]
    address: str
    log: Path

    def canon(self, *arguments: Argument, **options: Any) -> Finished:
        return run(CANON, f"--server={self.address}", *arguments, **options)

    def json(self, *arguments: Argument, **options: Any) -> Any:
        result = self.canon(*arguments, "--format=json", **options)
        if not result.stdout:
            raise RuntimeError(result.stderr.decode())
        return json.loads(result.stdout)

    @contextmanager
    def begin(self, *arguments: Argument, stdin: bytes) -> Iterator[subprocess.Popen[bytes]]:
        """Starts a command, and kills it at the end if it is still running."""
        with tempfile.TemporaryFile() as file:
            file.write(stdin)
            file.seek(0)
            command: list[Argument] = [CANON, f"--server={self.address}", *arguments]
            with subprocess.Popen(command, stdin=file, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as client:
                try:
                    yield client
                finally:
                    client.kill()

    def count_in_log(self, word: str) -> int:
        return self.log.read_text(errors="replace").count(word)

    def workers(self) -> list[int]:
        return [int(pid) for pid in self.json("status")["workerPids"]]

    def kill_children(self) -> None:
        """Ends the spawner and the workers, so that the next worker loads its code anew."""
        family = children(self.process.pid)
        for pid in sorted(family):  # The spawner is the oldest, and must go first.
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        wait_until(lambda: all(map(has_exited, family)))

    def metrics(self) -> dict[str, float]:
        """By their names and labels, without the prefix canond_."""
        url = re.findall(r"http://[^\s\"]+", self.log.read_text(errors='replace'))[0]
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as page:
            samples = re.findall(r"^canond_(.+) (\S+)$", page.read().decode(), re.MULTILINE)
        return {name: float(value) for name, value in samples}

    def await_metric(self, name: str, value: float) -> None:
        wait_until(lambda: self.metrics().get(name) == value)


@contextmanager
def running_server(
    *flags: str, listen: str | None = None, program: Path = CANOND, **options: Any
) -> Iterator[Server]:
    with scratch_folder() as folder:
        log = folder / "log"
        listen = listen or f"unix:{folder}/socket"
        with log.open("wb") as log_file:
            usual = [f"--listen={listen}", f"--data-dir={folder}/data", "--metrics-listen=127.0.0.1:0"]
            process = subprocess.Popen([program, *usual, *flags], stderr=log_file, **options)
        try:
            wait_until(lambda: "listening on " in log.read_text(errors='replace') or process.poll() is not None)
            if process.poll() is not None:
                raise RuntimeError(f"canond did not start: {log.read_text(errors='replace')}")
            yield Server(process, re.findall(r'listening on ([^"\n]+)', log.read_text(errors='replace'))[0], log)
        finally:
            process.kill()
            process.wait()
            # A worker that a sanitizer ends would pass for a recovery.
            if re.search("Sanitizer|runtime error", log.read_text(errors='replace')):
                raise RuntimeError(log.read_text(errors='replace'))
