"""Measures how the cost of queries and exports grows from a run of 10,000 steps to one of a million."""

import random
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import grpc

from tests.support.api import Api, describe_api
from tests.support.modules import add_chain, many_functions
from tests.support.programs import CANON, Server, children, running_server, scratch_folder, status_kilobytes

# The second is nearly the largest whose page has diffs.
SIZES = (10_000, 90_000, 1_000_000)
ROUNDS = 41


def one_function(steps: int) -> bytes:
    """Short chains of additions in one function, which is not cut into groups."""
    chain = add_chain(10).decode().splitlines()[1:-2]
    body = "".join("\n".join([*chain, "  func.call @use(%v10) : (i64) -> ()", ""]).replace("%", f"%c{index}_")
                   .replace(f"%c{index}_v0", "%x") for index in range(steps // 27))
    return f"func.func private @use(i64)\nfunc.func @f(%x: i64) {{\n{body}  return\n}}\n".encode()


def duplicates(steps: int) -> bytes:
    """Each op is one step of a lowering, and one in four then falls to a single step of cse."""
    body = "".join(f"  %a{i} = arith.muli %v{i}, %x : i64\n  %b{i} = arith.muli %v{i}, %x : i64\n"
                   f"  %c{i} = arith.subi %a{i}, %x : i64\n  %v{i + 1} = arith.divsi %b{i}, %c{i} : i64\n"
                   for i in range(steps // 4))
    return f"func.func @f(%v0: i64, %x: i64) -> i64 {{\n{body}  return %v{steps // 4} : i64\n}}\n".encode()


SHAPES: dict[str, tuple[Callable[[int], bytes], list[str]]] = {
    "many functions": (lambda steps: many_functions(steps // 213, 200), ["--canonicalize"]),
    "one function": (one_function, ["--canonicalize"]),
    "a lowering": (duplicates, ["--convert-arith-to-llvm", "--cse"]),
}


class StoredRun:
    def __init__(self, server: Server, file: Path, passes: Sequence[str]) -> None:
        output = file.with_suffix(".out")
        server.canon("opt", *passes, file, "-o", output, check=True, timeout=600)
        info = server.json("trace", "list", "--limit=1")["runs"][0]
        self.id: str = info["runId"]
        self.steps = int(info["summary"]["steps"])
        self.lines = {"why": output.read_bytes().count(b"\n"), "fate": file.read_bytes().count(b"\n")}

    def target(self, query: str, dice: random.Random) -> str:
        return str(dice.randrange(3, self.lines[query] - 3))


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def report_queries(server: Server, runs: Sequence[StoredRun]) -> None:
    """Each query is at another random place, and the runs take turns."""
    api = Api(describe_api())
    dice = random.Random(1)

    def command(*arguments: str) -> float:
        return seconds_of(lambda: server.canon("trace", *arguments, check=True))

    with grpc.insecure_channel(server.address) as channel:
        def rpc(method: str, **fields: Any) -> float:
            request = api.request(method)(**fields).SerializeToString()
            return seconds_of(lambda: api.call(channel, method, request))

        first = [command("why", run.id, run.target("why", dice)) for run in runs]
        print(f"  {'first query':18}", *(f"{seconds * 1000:9.1f} ms" for seconds in first))
        queries: dict[str, Callable[[StoredRun], float]] = {
            "why": lambda run: command("why", run.id, run.target("why", dice)),
            "fate": lambda run: command("fate", run.id, run.target("fate", dice)),
            "show --limit=1000": lambda run: command("show", run.id, "--limit=1000"),
            "Why": lambda run: rpc("Why", run_id=run.id, target=run.target("why", dice)),
            "Fate": lambda run: rpc("Fate", run_id=run.id, target=run.target("fate", dice), max_steps=100),
            "ListSteps": lambda run: rpc("ListSteps", run_id=run.id, page_token=str(dice.randrange(run.steps - 1000))),
        }
        for name, query in queries.items():
            times = [statistics.median(each) for each in zip(*([query(run) for run in runs] for _ in range(ROUNDS)))]
            print(f"  {name:18}", *(f"{seconds * 1000:9.1f} ms" for seconds in times), f"{times[-1] / times[0]:6.1f}x")


def watch_exports(server: Server, arguments: Sequence[str], clients: int) -> str:
    """Samples the private memory of the server, and of it and its workers together."""
    def megabytes() -> tuple[float, float]:
        own = status_kilobytes(server.process.pid, "RssAnon")
        workers = 0
        for pid in children(server.process.pid):
            with suppress(OSError, IndexError):  # A worker may end with its request.
                workers += status_kilobytes(pid, "RssAnon")
        return own / 1024, (own + workers) / 1024

    samples = [megabytes()]
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            samples.append(megabytes())

    def export() -> None:
        command = [str(CANON), f"--server={server.address}", "trace", *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
            sizes.append(int(subprocess.run(["wc", "-c"], stdin=run.stdout, stdout=subprocess.PIPE).stdout))
        if run.returncode != 0:
            sizes.clear()

    sizes: list[int] = []
    threads = [threading.Thread(target=export) for _ in range(clients)]
    (watcher := threading.Thread(target=watch)).start()
    start = time.perf_counter()
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    seconds = time.perf_counter() - start
    done.set()
    watcher.join()
    if len(sizes) != clients:
        raise RuntimeError("an export failed")
    own, family = (max(column) - column[0] for column in zip(*samples))
    return f"{sizes[0] / 1e6:7.1f} MB in {seconds:5.1f} s, adds {own:4.0f} MB, and {family:4.0f} MB with the workers"


def main() -> None:
    exports = [(["export"], 1), (["export", "--format=perfetto"], 1), (["view"], 1), (["view"], 4)]
    for shape, (generate, passes) in SHAPES.items():
        with scratch_folder() as folder:
            data = f"--data-dir={folder}/data"
            with running_server(data, "--default-deadline=10m") as server:
                runs = []
                for size in SIZES:
                    (file := folder / f"{size}.mlir").write_bytes(generate(size))
                    runs.append(StoredRun(server, file, passes))
                print(f"{shape:20}", *(f"{run.steps:12,}" for run in runs), "steps")
                report_queries(server, runs)
            for run in runs[1:]:
                for arguments, clients in exports:
                    # A server that has run the module holds free memory, in which an export could hide.
                    with running_server(data) as server:
                        result = watch_exports(server, [*arguments, run.id], clients)
                    print(f"  {run.steps:9,} steps, {clients} x {' '.join(arguments):25} {result}", flush=True)


if __name__ == "__main__":
    main()
