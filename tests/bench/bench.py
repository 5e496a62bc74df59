"""Measures the product, mlir-opt and the floor in turns, and prints median ratios."""

import argparse
import shutil
import statistics
import threading
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

from tests.bench.stopwatch import Lap, WarmProcess, median_ratio, take_turns, time_process
from tests.support.lowering import TOSA_TO_LLVM
from tests.support.modules import add_chain, many_functions
from tests.support.programs import CANON, MLIR_OPT, Server, running_server, scratch_folder, status_kilobytes

FLAGS = ("--canonicalize", "--allow-unregistered-dialect")
MEDIAN_FILES = 41
MODELS = ("*DeepSeek*.mlir", "*resnet-50*.mlir")
TOSA_MODELS = ("*next-ffn.mlir", "*next-mhsa-qkv.mlir", "*DeepSeek*simplify.mlir")


def upstream(file: Path) -> Lap:
    return time_process(MLIR_OPT, *FLAGS, file)


def opt(server: Server, file: Path, *flags: str) -> Lap:
    return time_process(CANON, f"--server={server.address}", "opt", *FLAGS, *flags, file)


def short(file: Path) -> str:
    return file.stem.split("__")[-1]


def report(work: str, theirs: Sequence[float], ours: Sequence[float], floor: Sequence[float] = ()) -> None:
    """A row of the table. The sequences pair up, by round or by file."""
    theirs_ms, ours_ms, *floor_ms = (f"{statistics.median(each) * 1000:9.2f}" for each in (theirs, ours, floor) if each)
    print(f"{work:56} {theirs_ms} {ours_ms} {''.join(floor_ms):9} {median_ratio(theirs, ours):7.2f}x", flush=True)


def peak_megabytes(file: Path) -> float:
    """On a new server: the whole peak of the worker, and what the request adds to the server's."""
    with running_server("--no-cache", "--workers=1", "--recycle-bytes=1TiB") as server:
        (worker,) = server.workers()
        before = status_kilobytes(server.process.pid, "VmHWM")
        opt(server, file)
        return (status_kilobytes(worker, "VmHWM") + status_kilobytes(server.process.pid, "VmHWM") - before) / 1024


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path, server: Server, warm: WarmProcess) -> None:
        self.folder: Path = options.folder.absolute()
        self.rounds: int = options.rounds
        self.scratch = scratch
        self.server = server
        self.warm = warm
        self.files = sorted(self.folder.rglob("*.mlir"))
        self.models: list[Path] = options.model or [file for name in MODELS for file in sorted(self.folder.rglob(name))]

    @cached_property
    def median_files(self) -> list[Path]:
        size = statistics.median(file.stat().st_size for file in self.files)
        nearest = sorted(self.files, key=lambda file: abs(file.stat().st_size - size))
        return [file for file in nearest[:MEDIAN_FILES] if upstream(file).succeeded]

    def generate(self, name: str, text: bytes) -> Path:
        file = self.scratch / f"{name}.mlir"
        file.write_bytes(text)
        return file

    def over_median_files(self, *contenders: Callable[[Path], Lap]) -> list[list[float]]:
        """The median seconds of each contender on each file. No file follows itself, as none would in a build."""
        times: list[list[list[float]]] = [[[] for _ in self.median_files] for _ in contenders]

        def sweep(index: int) -> Lap:
            laps = [contenders[index](file) for file in self.median_files]
            for column, lap in zip(times[index], laps):
                column.append(lap.seconds)
            return Lap(0, b"".join(lap.output for lap in laps))

        take_turns(self.rounds, *(partial(sweep, index) for index in range(len(contenders))))
        return [[statistics.median(column[1:]) for column in rows] for rows in times]

    def small(self) -> None:
        rpc = partial(self.warm.rpc, self.server.address)
        theirs, process, call, floor = self.over_median_files(upstream, partial(opt, self.server), rpc, self.warm.floor)
        report("One RPC, median file", theirs, call, floor)
        report("canon opt, median file", theirs, process, floor)

    def batch(self) -> None:
        listing = self.scratch / "files"
        listing.write_bytes(b"\0".join(map(bytes, self.files)))
        out = self.scratch / "out"
        flags = (*FLAGS, "--split-input-file")

        def xargs() -> Lap:
            lap = time_process("xargs", "-0", "-a", listing, "-n1", "-P2", MLIR_OPT, *flags, "-o", "/dev/null")
            return Lap(lap.seconds, b"")

        def ours(server: Server) -> Lap:
            shutil.rmtree(out, ignore_errors=True)
            lap = time_process(CANON, f"--server={server.address}", "batch", *flags, "--out-dir", out, self.folder)
            if not lap.succeeded:
                raise RuntimeError("canon batch failed")
            return Lap(lap.seconds, b"")

        def first() -> Lap:
            with running_server("--no-cache") as server:
                return ours(server)

        def floor() -> Lap:
            return Lap(sum(self.warm.floor(piece).seconds for piece in pieces), b"")

        texts = (text for file in self.files for text in file.read_bytes().split(b"// -----\n"))
        pieces = [self.generate(f"piece-{index}", text) for index, text in enumerate(texts)]
        theirs, warm, cold, least = take_turns(min(self.rounds, 3), xargs, partial(ours, self.server), first, floor)
        report(f"canon batch, {len(self.files):,} files", theirs, warm, least)
        report("canon batch, a server's first", theirs, cold, least)

    def compare(self, file: Path, rounds: int) -> None:
        ways: list[Callable[[Path], Lap]] = [upstream, partial(opt, self.server), self.warm.floor]
        report(f"canon opt, {short(file)}", *take_turns(rounds, *(partial(way, file) for way in ways)))

    def large(self) -> None:
        for model in self.models:
            self.compare(model, self.rounds)

    def functions(self) -> None:
        self.compare(self.generate("1,000 functions of 100 ops", many_functions(1000, 100)), self.rounds)

    def chain(self) -> None:
        self.compare(self.generate("a chain of 16,000 additions", add_chain(16_000)), rounds=1)

    def cached(self) -> None:
        with running_server() as server:
            for model in self.models:
                times = take_turns(self.rounds, partial(upstream, model), partial(opt, server, model))
                report(f"canon opt, {short(model)}, cache hit", *times)

    def tracing(self) -> None:
        def untraced(file: Path) -> Lap:
            return opt(self.server, file, "--no-trace")

        traced = partial(opt, self.server)
        costs = {"median file": self.over_median_files(traced, untraced)}
        for file in (*self.models, self.generate("1,000 functions of 100 ops", many_functions(1000, 100))):
            costs[short(file)] = take_turns(3 * self.rounds, partial(traced, file), partial(untraced, file))
        for name, times in costs.items():
            print(f"Tracing adds {median_ratio(*times) - 1:4.0%} to canon opt, {name}", flush=True)

    def lowering(self) -> None:
        flags = ("--allow-unregistered-dialect", f"--pass-pipeline={TOSA_TO_LLVM}")

        def theirs(file: Path) -> Lap:
            return time_process(MLIR_OPT, *flags, file)

        def ours(file: Path, *more: str) -> Lap:
            return time_process(CANON, f"--server={self.server.address}", "opt", *flags, *more, file)

        for file in (file for name in TOSA_MODELS for file in sorted(self.folder.rglob(name))):
            reference, traced, untraced = take_turns(
                self.rounds, partial(theirs, file), partial(ours, file), partial(ours, file, "--no-trace")
            )
            report(f"Lowering {short(file)}", reference, traced)
            print(f"Tracing adds {median_ratio(traced, untraced) - 1:4.0%} to that", flush=True)

    def memory(self) -> None:
        for file in (*self.models, self.generate("a chain of 16,000 additions", add_chain(16_000))):
            theirs, ours = upstream(file).peak_megabytes, peak_megabytes(file)
            print(f"Peak memory is {ours / theirs:.2f} of mlir-opt's ({ours:.0f} of {theirs:.0f} MB), {short(file)}")

    def beside(self) -> None:
        def latencies() -> list[float]:
            return sorted(self.warm.rpc(self.server.address, file).seconds * 1000 for file in self.median_files * 5)

        large = self.generate("large", many_functions(1000, 100))
        done = threading.Event()

        def keep_busy() -> None:
            while not done.is_set():
                opt(self.server, large)

        alone: list[float] = []
        beside: list[float] = []
        for _ in range(self.rounds):
            alone += latencies()
            done.clear()
            (other := threading.Thread(target=keep_busy)).start()
            beside += latencies() + latencies()
            done.set()
            other.join()
        for name, times in (("alone", alone), ("beside a large one", beside)):
            cuts = statistics.quantiles(times, n=100)
            print(f"A small RPC {name}: median {cuts[49]:.2f} ms, 99th percentile {cuts[98]:.2f} ms")

    def growth(self) -> None:
        files = [self.generate(str(count), many_functions(count, 100)) for count in (10_000, 1000, 1)]
        seconds = [[opt(self.server, file).seconds for file in files[:2]] for _ in range(3)]
        large, small, idle = map(peak_megabytes, files)
        time, memory = median_ratio(*zip(*seconds)), (large - idle) / (small - idle)
        print(f"From 100,000 ops to a million: {time:.1f} times the time, {memory:.1f} times the memory")


PARTS = ("small", "batch", "large", "functions", "chain", "cached", "tracing", "lowering", "memory", "beside", "growth")


def main() -> None:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument("folder", type=Path, help="a corpus of .mlir files")
    parser.add_argument("--model", type=Path, action="append", help=f"a large file. Default: {' and '.join(MODELS)}")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    with scratch_folder() as scratch, running_server("--no-cache") as server, WarmProcess() as warm:
        bench = Bench(options, scratch, server, warm)
        if not bench.files:
            parser.error(f"there is no .mlir file under {options.folder}")
        print(f"{'Milliseconds':56} {'mlir-opt':>9} {'canon':>9} {'floor':>9} {'ratio':>8}")
        for part in options.only:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
