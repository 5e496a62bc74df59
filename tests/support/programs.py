"""Runs canon, canond and mlir-opt for the tests."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Under `bazel test` the programs lie among the sources.
ROOT = Path(__file__).absolute().parents[2]
BIN = ROOT if "TEST_SRCDIR" in os.environ else ROOT / "bazel-bin"
CANON = BIN / "client/canon"
CANOND = BIN / "server/canond"
EXAMPLES = ROOT / "docs/examples"
MLIR_OPT = "mlir-opt-22"

Argument = str | bytes | Path
Finished = subprocess.CompletedProcess[bytes]


def run(*command: Argument, stdin: bytes = b"", timeout: float = 120, **options: Any) -> Finished:
    return subprocess.run(command, input=stdin, capture_output=True, timeout=timeout, **options)


def mlir_opt(*arguments: Argument, **options: Any) -> Finished:
    return run(MLIR_OPT, *arguments, **options)


def wait_until(condition: Callable[[], object], timeout: float = 60) -> None:
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"still waiting after {timeout} s")
        time.sleep(0.01)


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
def running_server(*flags: str, listen: str | None = None, **options: Any) -> Iterator[Server]:
    with scratch_folder() as folder:
        log = folder / "log"
        listen = listen or f"unix:{folder}/socket"
        with log.open("wb") as log_file:
            process = subprocess.Popen(
                [CANOND, f"--listen={listen}", f"--data-dir={folder}/data", *flags], stderr=log_file, **options
            )
        try:
            wait_until(lambda: "listening on " in log.read_text() or process.poll() is not None)
            if process.poll() is not None:
                raise RuntimeError(f"canond did not start: {log.read_text()}")
            yield Server(process, log.read_text().split("listening on ")[1].splitlines()[0], log)
        finally:
            process.kill()
            process.wait()
