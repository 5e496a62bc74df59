"""Measures how tracing with --locations=fused grows from N to 10N, each time on a new server."""

import statistics
import time

from tests.support.modules import add_chain, equal_constants
from tests.support.programs import Server, running_server, status_kilobytes

SIZES = (10_000, 100_000, 1_000_000)
REPEATS = 3
FLAGS = ("--canonicalize", "--locations=fused", "--mlir-print-debuginfo", "-o", "/dev/null")


def peak_megabytes(server: Server) -> float:
    return sum(status_kilobytes(pid, "VmHWM") for pid in (server.process.pid, *server.workers())) / 1024


def measure(text: bytes, warm_up: bytes) -> tuple[float, float]:
    """The seconds that `canon opt` takes, and the megabytes by which it raises the peaks of server and worker."""
    with running_server("--workers=1", "--recycle-bytes=1TiB") as server:
        server.canon("opt", *FLAGS, stdin=warm_up, check=True)
        before = peak_megabytes(server)
        start = time.perf_counter()
        result = server.canon("opt", *FLAGS, stdin=text, check=True)
        seconds = time.perf_counter() - start
        if result.stderr:
            raise RuntimeError(result.stderr.decode())
        return seconds, peak_megabytes(server) - before


def main() -> None:
    for generate in (equal_constants, add_chain):
        previous: tuple[float, float] | None = None
        for size in SIZES:
            samples = [measure(generate(size), generate(10)) for _ in range(REPEATS)]
            seconds, megabytes = (statistics.median(column) for column in zip(*samples))
            growth = f"  {seconds / previous[0]:.1f}x time, {megabytes / previous[1]:.1f}x memory" if previous else ""
            print(f"{generate.__name__:16} {size:9,} {seconds:7.3f} s {megabytes:7.1f} MB{growth}", flush=True)
            previous = (seconds, megabytes)


if __name__ == "__main__":
    main()
