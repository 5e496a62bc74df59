"""Sends many clients' requests to one server on loopback, some of them faulty, while its workers are killed at random.

The good requests are the .mlir files under a folder, with several sets of options, and their answers are compared with
mlir-opt-22's. Each has a constant of its own, so that no two are alike and contexts have something to hoard.
It fails if a request is lost or wrong, or if resident memory is not flat after the first quarter.
"""

import argparse
import itertools
import os
import random
import signal
import statistics
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import grpc

from tests.conformance.cases import Case, find_cases
from tests.support.modules import DYNAMIC_XOR, SELF_FEEDING, UNRANKED_SUB
from tests.support.programs import Server, mlir_opt, running_server, scratch_folder, status_kilobytes
from tests.support.stubs import generate_stubs, load

MAX_FILE_BYTES = 32_000
MAX_GROWTH = 1.1
MARK = b"7777777777"  # Each request has another number of as many digits here.
MARKED = b"\nfunc.func private @soak() attributes {soak.mark = " + MARK + b" : i64}\n"
CONFIGS: dict[str, dict[str, Any]] = {
    "": {},
    "top-down=false": {"top_down": False},
    "region-simplify=aggressive": {"region_simplify": "REGION_SIMPLIFY_AGGRESSIVE"},
}


@dataclass
class Sample:
    text: bytes
    config: dict[str, Any]
    expected: bytes | None  # None for a faulty one.


def good_sample(case: Case, options: str) -> Sample | None:
    text = case.path.read_bytes() + MARKED
    result = mlir_opt("--allow-unregistered-dialect", f"--canonicalize={options}", stdin=text)
    return Sample(text, CONFIGS[options], result.stdout) if result.returncode == 0 else None


def resident_megabytes(server: Server, workers: list[int]) -> tuple[float, float]:
    """Of the server and of its workers, without the libraries that they share."""
    sizes = {}
    for pid in (server.process.pid, *workers):
        with suppress(OSError, IndexError):
            sizes[pid] = status_kilobytes(pid, "RssAnon") / 1024
    return sizes.pop(server.process.pid), sum(sizes.values())


class Soak:
    def __init__(self, server: Server, good: list[Sample], options: argparse.Namespace) -> None:
        self.server = server
        self.good = good
        self.faulty = [Sample(text + MARKED, {}, None) for text in (UNRANKED_SUB, DYNAMIC_XOR, SELF_FEEDING)]
        self.options = options
        self.numbers = itertools.count()
        self.verdicts: list[str] = []
        self.latencies: list[float] = []
        self.memory: list[tuple[int, float, float]] = []
        self.kills = 0
        self.done = threading.Event()

    def send(self, stub: Any, sample: Sample, number: int) -> str:
        messages, _ = load("canon.v1.canonicalize")
        mark = b"%d" % (10**9 + number)
        request = messages.CanonicalizeRequest(
            input=sample.text.replace(MARK, mark),
            config=sample.config,
            input_options={"allow_unregistered_dialects": True},
        )
        start = time.perf_counter()
        try:
            # Under contention, gRPC 1.51's first connection can fail for no reason.
            response = stub.Canonicalize(request, timeout=60, wait_for_ready=True)
        except grpc.RpcError as error:
            return f"LOST ({error.details()})"
        if sample.expected is None:
            return "recovered" if response.output and response.recoveries else "WRONG"
        self.latencies.append(time.perf_counter() - start)
        right = response.output == sample.expected.replace(MARK, mark) and not response.recoveries and response.run_id
        return "right" if right else "WRONG"

    def be_client(self, seed: int) -> None:
        chance = random.Random(seed)
        own_connection = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
        with grpc.insecure_channel(self.server.address, own_connection) as channel:
            stub = load("canon.v1.service")[1].CanonServiceStub(channel)
            while (number := next(self.numbers)) < self.options.requests and not self.done.is_set():
                sample = chance.choice(self.faulty if number % 100 == 0 else self.good)
                self.verdicts.append(self.send(stub, sample, number))

    def watch_and_kill(self) -> None:
        chance = random.Random(self.options.seed)
        end = time.monotonic() + self.options.max_minutes * 60
        while not self.done.wait(chance.uniform(0, 1)) and time.monotonic() < end:
            workers = self.server.workers()
            self.memory.append((len(self.verdicts), *resident_megabytes(self.server, workers)))
            with suppress(ProcessLookupError, IndexError):
                os.kill(chance.choice(workers), signal.SIGKILL)
                self.kills += 1
        self.done.set()

    def run(self) -> bool:
        start = time.monotonic()
        with ThreadPoolExecutor(self.options.clients + 1) as pool:
            watcher = pool.submit(self.watch_and_kill)
            try:
                list(pool.map(self.be_client, range(self.options.seed, self.options.seed + self.options.clients)))
            finally:
                self.done.set()
            watcher.result()
        counts = Counter(self.verdicts)
        seconds = time.monotonic() - start
        print(f"{len(self.verdicts):,} requests in {seconds:.0f} s, {self.kills} kills: {dict(counts)}")
        cuts = statistics.quantiles(self.latencies, n=100)
        print(f"latency of the good ones: median {cuts[49] * 1000:.0f} ms, 99th percentile {cuts[98] * 1000:.0f} ms")
        return self.memory_is_flat() and counts["right"] + counts["recovered"] == self.options.requests

    def memory_is_flat(self) -> bool:
        totals: list[float] = []
        for quarter in range(4):
            rows = [row[1:] for row in self.memory if row[0] * 4 // (len(self.verdicts) + 1) == quarter]
            server, workers = (statistics.median(column) for column in zip(*rows))
            print(f"quarter {quarter + 1}: server {server:.0f} MB, workers {workers:.0f} MB")
            totals.append(server + workers)
        return max(totals[2:]) <= MAX_GROWTH * totals[1]


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="tests/soak/run", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--requests", type=int, default=200_000)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--max-minutes", type=float, default=30, help="fail if it takes longer")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    cases = [case for case in find_cases(options.folder) if case.path.stat().st_size <= MAX_FILE_BYTES]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        good = [sample for sample in pool.map(good_sample, cases, itertools.cycle(CONFIGS)) if sample]
    if not good:
        parser.error(f"there is no usable .mlir file under {options.folder}")
    print(f"{len(good)} modules", flush=True)
    with scratch_folder() as folder, running_server("--max-store-bytes=64MiB", listen="127.0.0.1:0") as server:
        generate_stubs(folder)
        return 0 if Soak(server, good, options).run() else 1


if __name__ == "__main__":
    sys.exit(main())
