"""Measures the product, mlir-opt and the floor in turns, and prints median ratios and peak memory."""

import argparse
import itertools
import shutil
import statistics
import threading
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

from tests.bench.peaks import peak_of_command, peak_with_server
from tests.bench.reducers import compare_reducers
from tests.bench.shapes import extract_chain, like_blocks, settled_functions, write_weights
from tests.bench.stopwatch import Lap, WarmProcess, median_ratio, take_turns, time_process
from tests.support.lowering import TOSA_TO_LLVM
from tests.support.modules import TOSA_MODEL, UNRANKED_SUB, add_chain, many_functions
from tests.support.programs import CANON, MLIR_OPT, Argument, Server, run, running_server, scratch_folder

CANONICALIZE = ""
ON_FUNCTIONS = "builtin.module(func.func(cse,canonicalize))"
MEDIAN_FILES = 41
MODELS = ("*DeepSeek*.mlir", "*resnet-50*.mlir")
TOSA_MODELS = ("*next-ffn.mlir", "*next-mhsa-qkv.mlir")
FUNCTIONS = "1,000 functions of 100 ops"


def flags_for(pipeline: str) -> list[str]:
    return ["--allow-unregistered-dialect", f"--pass-pipeline={pipeline}" if pipeline else "--canonicalize"]


def upstream_command(file: Path, pipeline: str = CANONICALIZE, *more: str) -> list[Argument]:
    return [MLIR_OPT, *flags_for(pipeline), *more, file]


def opt_command(server: Server, file: Path, pipeline: str = CANONICALIZE, *more: str) -> list[Argument]:
    return [CANON, f"--server={server.address}", "opt", *flags_for(pipeline), *more, file]


def upstream(file: Path, pipeline: str = CANONICALIZE, *more: str) -> Lap:
    return time_process(*upstream_command(file, pipeline, *more))


def opt(server: Server, file: Path, pipeline: str = CANONICALIZE, *more: str) -> Lap:
    return time_process(*opt_command(server, file, pipeline, *more))


def short(file: Path) -> str:
    return file.stem.split("__")[-1]


def peaks(file: Path, pipeline: str = CANONICALIZE, *more: str, cached: bool = False) -> tuple[float, float]:
    """Those of mlir-opt, and of all our processes on a new server. With the cache, the request comes twice."""
    with running_server(*([] if cached else ["--no-cache"])) as server:
        ours = max(peak_with_server(server, *opt_command(server, file, pipeline, *more)) for _ in range(1 + cached))
    return peak_of_command(*upstream_command(file, pipeline, *more)), ours


def report(work: str, times: Sequence[Sequence[float]], megabytes: tuple[float, float]) -> None:
    """A row of the table. The times are mlir-opt's, ours and perhaps the floor's. They pair up, by round or by file."""
    milliseconds = " ".join(f"{statistics.median(each) * 1000:9.2f}" for each in times)
    ratio = median_ratio(times[0], times[1])
    print(f"{work:62} {milliseconds:29} {ratio:7.2f}x {megabytes[0]:9.0f} {megabytes[1]:6.0f}", flush=True)


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path, server: Server, warm: WarmProcess) -> None:
        self.folder: Path = options.folder.absolute()
        self.rounds: int = options.rounds
        self.scratch = scratch
        self.server = server
        self.warm = warm
        self.files = sorted(self.folder.rglob("*.mlir"))
        self.models: list[Path] = options.model or self.find(MODELS)
        self.crashes: list[Path] = options.crashes or [self.generate("unranked-sub", UNRANKED_SUB)]

    def find(self, patterns: Sequence[str]) -> list[Path]:
        return [file for pattern in patterns for file in sorted(self.folder.rglob(pattern))]

    @cached_property
    def median_files(self) -> list[Path]:
        size = statistics.median(file.stat().st_size for file in self.files)
        nearest = sorted(self.files, key=lambda file: abs(file.stat().st_size - size))
        return [file for file in nearest[:MEDIAN_FILES] if upstream(file).succeeded]

    @cached_property
    def many(self) -> Path:
        return self.generate(FUNCTIONS, many_functions(1000, 100))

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
            return Lap(0, b"".join(lap.digest for lap in laps))

        take_turns(self.rounds, *(partial(sweep, index) for index in range(len(contenders))))
        return [[statistics.median(column[1:]) for column in rows] for rows in times]

    def compare(self, work: str, file: Path, pipeline: str = CANONICALIZE, rounds: int | None = None) -> None:
        ways: list[Callable[[Path, str], Lap]] = [upstream, partial(opt, self.server), self.warm.floor]
        times = take_turns(rounds or self.rounds, *(partial(way, file, pipeline) for way in ways))
        report(work, times, peaks(file, pipeline))

    def small(self) -> None:
        rpc = partial(self.warm.rpc, self.server.address)
        theirs, process, call, floor = self.over_median_files(upstream, partial(opt, self.server), rpc, self.warm.floor)
        megabytes = peaks(self.median_files[0])
        report("One command, median file", (theirs, process, floor), megabytes)
        report("One RPC, median file", (theirs, call, floor), megabytes)

    def batch(self) -> None:
        listing = self.scratch / "files"
        listing.write_bytes(b"\0".join(map(bytes, self.files)))
        out = self.scratch / "out"
        flags = (*flags_for(CANONICALIZE), "--split-input-file")
        xargs: list[Argument] = ["xargs", "-0", "-a", listing, "-n1", "-P2", MLIR_OPT, *flags, "-o", "/dev/null"]

        def command(server: Server, *more: str) -> list[Argument]:
            shutil.rmtree(out, ignore_errors=True)
            return [CANON, f"--server={server.address}", "batch", *flags, *more, "--out-dir", out, self.folder]

        def ours(server: Server, *more: str) -> Lap:
            lap = time_process(*command(server, *more))
            if not lap.succeeded:
                raise RuntimeError(f"canon batch failed; the server's log ends:\n{server.log.read_text()[-2000:]}")
            return Lap(lap.seconds, b"")

        def one_by_one() -> Lap:
            return Lap(time_process(*xargs).seconds, b"")

        def first() -> Lap:
            with running_server("--no-cache") as server:
                return ours(server)

        def floor() -> Lap:
            return Lap(sum(self.warm.floor(piece).seconds for piece in pieces), b"")

        texts = (text for file in self.files for text in file.read_bytes().split(b"// -----\n"))
        pieces = [self.generate(f"piece-{index}", text) for index, text in enumerate(texts)]
        rounds = min(self.rounds, 3)
        theirs, warm, cold, checked, least = take_turns(rounds, one_by_one, partial(ours, self.server), first,
                                                        partial(ours, self.server, "--check-rewrites"), floor)
        largest = sorted(self.files, key=lambda file: file.stat().st_size)[-2:]
        with running_server("--no-cache") as server:
            megabytes = (sum(peak_of_command(*upstream_command(file)) for file in largest),
                         peak_with_server(server, *command(server)))
            checking = peak_with_server(server, *command(server, "--check-rewrites"))
        report(f"A batch of {len(self.files):,} files", (theirs, warm, least), megabytes)
        report("The same, a server's first", (theirs, cold, least), megabytes)
        report("The same with --check-rewrites", (theirs, checked, least), (megabytes[0], checking))

    def large(self) -> None:
        for model in self.models:
            self.compare(short(model), model)

    def functions(self) -> None:
        self.compare(FUNCTIONS, self.many)
        self.compare("The same through func.func(cse,canonicalize)", self.many, ON_FUNCTIONS)

    def edit(self) -> None:
        text = self.many.read_bytes()
        file = self.generate("edited", text)
        edits = itertools.count()

        def edit_and_time_upstream() -> Lap:
            number = next(edits)
            start = text.index(b"\n", text.index(b"@f%d(" % (number * 137 % 1000))) + 1
            file.write_bytes(text[:start] + b"  %%edit = arith.constant %d : i64\n" % number + text[start:])
            return upstream(file)

        with running_server() as server:
            opt(server, self.many)
            times = take_turns(self.rounds, edit_and_time_upstream, partial(opt, server, file),
                               partial(self.warm.floor, file))
        report(f"{FUNCTIONS}, one of them edited, cache on", times, peaks(file, cached=True))

    def weights(self) -> None:
        for form in ("hex", "resources"):
            text = write_weights(self.scratch / "weights.mlir", 400, as_resources=form == "resources")
            bytecode = self.scratch / "weights.mlirbc"
            run(MLIR_OPT, "--emit-bytecode", text, "-o", bytecode, check=True)
            for name, file, more in ((form, text, ()), (f"{form}, bytecode to text", bytecode, ()),
                                     (f"{form}, bytecode to bytecode", bytecode, ("--emit-bytecode",))):
                with running_server() as caching:
                    ways = [partial(upstream, file, CANONICALIZE, *more)]
                    ways += [partial(opt, server, file, CANONICALIZE, *more) for server in (self.server, caching)]
                    ways += [] if more else [partial(self.warm.floor, file)]
                    theirs, ours, cached, *floor = take_turns(3, *ways)
                report(f"400 MB of weights, {name}", (theirs, ours, *floor), peaks(file, CANONICALIZE, *more))
                report("The same, a cache hit", (theirs, cached, *floor), peaks(file, CANONICALIZE, *more, cached=True))

    def shapes(self) -> None:
        for name, text, passes in (
            ("A chain of 16,000 additions", add_chain(16_000), ""),
            ("2,000 settled functions, canonicalized 8 times", settled_functions(2000), ",".join(["canonicalize"] * 8)),
            ("8,000 inserts and extracts", extract_chain(8000), ""),
            ("2,000 like blocks, merged", like_blocks(2000), "canonicalize{region-simplify=aggressive}"),
        ):
            self.compare(name, self.generate("shape", text), passes and f"builtin.module({passes})", rounds=3)

    def cached(self) -> None:
        with running_server() as server:
            for model in self.models:
                times = take_turns(self.rounds, partial(upstream, model), partial(opt, server, model),
                                   partial(self.warm.floor, model))
                report(f"{short(model)}, a cache hit", times, peaks(model, cached=True))

    def lowering(self) -> None:
        self.compare("Lowering five TOSA ops", self.generate("five", TOSA_MODEL), TOSA_TO_LLVM, rounds=3 * self.rounds)
        for file in self.find(TOSA_MODELS):
            self.compare(f"Lowering {short(file)}", file, TOSA_TO_LLVM)

    def tracing(self) -> None:
        def untraced(file: Path, pipeline: str = CANONICALIZE) -> Lap:
            return opt(self.server, file, pipeline, "--no-trace")

        traced = partial(opt, self.server)
        costs = {"the median file": self.over_median_files(traced, untraced)}
        work = [(short(file), file, CANONICALIZE) for file in (*self.models, self.many)]
        work += [(f"lowering {short(file)}", file, TOSA_TO_LLVM) for file in self.find(TOSA_MODELS)]
        for name, file, pipeline in work:
            costs[name] = take_turns(2 * self.rounds, partial(traced, file, pipeline),
                                     partial(untraced, file, pipeline))
        for name, times in costs.items():
            print(f"Tracing adds {median_ratio(*times) - 1:4.0%} to {name}", flush=True)

    def beside(self) -> None:
        def latencies() -> list[float]:
            return sorted(self.warm.rpc(self.server.address, file).seconds * 1000 for file in self.median_files * 5)

        large = self.many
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
        def write_functions(file: Path, count: int) -> Path:
            file.write_bytes(many_functions(count, 100))
            return file

        kinds: list[tuple[str, Callable[[Path, int], Path], int]] = [
            ("1,000 functions", write_functions, 1000),
            ("400 MB of weights", partial(write_weights, as_resources=False), 400),
        ]
        for name, write, size in kinds:
            files = [write(self.scratch / f"{factor}.mlir", factor * size) for factor in (10, 1)]
            commands = [[*opt_command(self.server, file), "-o", "/dev/null"] for file in files]
            time = median_ratio(*take_turns(3, *(partial(time_process, *command) for command in commands)))
            megabytes = []
            for file in files:
                with running_server("--no-cache") as server:
                    megabytes.append(peak_with_server(server, *opt_command(server, file)))
                file.unlink()
            print(f"Ten times {name}: {time:.1f} times the time, {megabytes[0] / megabytes[1]:.1f} times the memory")

    def reduce(self) -> None:
        for crash in self.crashes:
            compare_reducers(self.server, crash)


PARTS = ("small", "batch", "large", "functions", "edit", "weights", "lowering", "shapes", "cached", "tracing", "beside",
         "growth", "reduce")


def main() -> None:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument("folder", type=Path, help="a corpus of .mlir files")
    parser.add_argument("--model", type=Path, action="append", help=f"a large file. Default: {' and '.join(MODELS)}")
    parser.add_argument("--crashes", type=Path, nargs="+", help="files to bury and reduce, with flags after // RUN:")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    with scratch_folder() as scratch, running_server("--no-cache") as server, WarmProcess() as warm:
        bench = Bench(options, scratch, server, warm)
        if not bench.files:
            parser.error(f"there is no .mlir file under {options.folder}")
        print(f"{'':62} {'Milliseconds':>29} {'':8} {'Peak MB':>16}")
        print(f"{'':62} {'mlir-opt':>9} {'canon':>9} {'floor':>9} {'ratio':>8} {'mlir-opt':>9} {'canon':>6}")
        for part in options.only:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
