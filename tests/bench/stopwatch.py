"""Times programs and RPCs, and compares them in turns."""

import hashlib
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.support.programs import BIN, Argument


@dataclass
class Lap:
    seconds: float
    digest: bytes  # It is that of the output.
    succeeded: bool = True


Contender = Callable[[], Lap]


def time_process(*command: Argument) -> Lap:
    """From the start of a process to its exit. Its output goes to memory, so that no reader competes for a core."""
    with open(os.memfd_create("output"), "rb") as output:
        actions = [(os.POSIX_SPAWN_DUP2, output.fileno(), 1), (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
        environment = dict(os.environb)
        start = time.perf_counter()
        _, status = os.waitpid(os.posix_spawnp(command[0], command, environment, file_actions=actions), 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        return Lap(seconds, hashlib.file_digest(output, "sha1").digest(), status == 0)


class WarmProcess(subprocess.Popen[bytes]):
    """See warm_process.cc."""

    def __init__(self) -> None:
        super().__init__([BIN / "tests/bench/warm_process"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def floor(self, file: Path, pipeline: str = "") -> Lap:
        return self.ask("floor", file, pipeline)

    def rpc(self, address: str, file: Path) -> Lap:
        return self.ask(address, file, "")

    def ask(self, where: str, file: Path, pipeline: str) -> Lap:
        assert self.stdin and self.stdout
        self.stdin.write(f"{where}\n{file}\n{pipeline}\n".encode())
        self.stdin.flush()
        seconds, size = self.stdout.readline().split()
        return Lap(float(seconds), hashlib.sha1(self.stdout.read(int(size))).digest())


def take_turns(rounds: int, *contenders: Contender) -> list[list[float]]:
    """The seconds of each contender in each round, after one round to warm up. All must give the first's output."""
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(rounds + 1):
        laps = [contender() for contender in contenders]
        if any(lap.digest != laps[0].digest for lap in laps):
            raise RuntimeError("the outputs differ")
        for column, lap in zip(times, laps):
            column.append(lap.seconds)
    return [column[1:] for column in times]


def median_ratio(above: Sequence[float], below: Sequence[float]) -> float:
    return statistics.median(a / b for a, b in zip(above, below))
