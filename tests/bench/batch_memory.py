"""Prints the resident memory of client, server and workers in the course of one batch of 100,000 different modules."""

import time
from contextlib import suppress

from tests.support.modules import add_chain
from tests.support.programs import running_server, scratch_folder, status_kilobytes

MODULES = 100_000
PARTS = 5


def megabytes(*pids: int) -> float:
    return sum(status_kilobytes(pid, "RssAnon") for pid in pids) / 1024


def main() -> None:
    with scratch_folder() as folder, running_server() as server:
        for number in range(MODULES):
            path = folder / f"in/{number // 1000}/{number}.mlir"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(add_chain(3).replace(b"constant 3", b"constant %d" % number))
        peaks = [[0.0, 0.0, 0.0]] * PARTS
        start = time.monotonic()
        with server.begin("batch", f"--out-dir={folder}/out", folder / "in", stdin=b"") as client:
            while client.poll() is None:
                part = min(int(server.metrics()["cache_misses_total"]) * PARTS // MODULES, PARTS - 1)
                with suppress(OSError, IndexError):  # The client may just have ended.
                    now = (megabytes(client.pid), megabytes(server.process.pid), megabytes(*server.workers()))
                    peaks[part] = [max(pair) for pair in zip(now, peaks[part])]
                time.sleep(0.2)
            print(f"{client.communicate()[0].decode().strip()}, in {time.monotonic() - start:.0f} s")
    for part, (of_client, of_server, of_workers) in enumerate(peaks, start=1):
        print(f"up to {part * MODULES // PARTS:7,}: client {of_client:.0f} MB, server {of_server:.0f} MB, "
              f"workers {of_workers:.0f} MB")


if __name__ == "__main__":
    main()
