"""Checks the trace of every .mlir file under a folder.

Every op of the output must have an origin and every op of the input a fate, each on the line where the trace
puts it. The steps must account for every op, and replaying them to the last must give the output. Tracing must
not change the output, and with --locations=fused the output must differ in its locations alone.
"""

import argparse
import json
import os
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tests.conformance.cases import Case, Verdict, find_cases, report
from tests.support.programs import Server, running_server

Json = dict[str, Any]

# In the generic form every op opens a line, so it can be counted without the trace.
GENERIC_OP = re.compile(rb'^ *(?:%[^=\n]* = )?"([^"\n]+)"\(', re.MULTILINE)


class BadTrace(Exception):
    pass


def require(condition: object, problem: str) -> None:
    if not condition:
        raise BadTrace(problem)


def canon(server: Server, *arguments: str) -> bytes:
    result = server.canon(*arguments)
    require(result.returncode == 0, f"`canon {' '.join(arguments[:2])}` fails: {result.stderr[-300:]!r}")
    return result.stdout


def check_ops(entries: list[Json], side: str, text: str, generic: bytes) -> None:
    ops = [entry["op"] for entry in entries if side in entry["op"]]
    expected = Counter(name.decode() for name in GENERIC_OP.findall(generic))
    require(Counter(op["name"] for op in ops) == expected, f"the trace has other ops than the {side}")
    lines = text.split("\n")
    for op in ops:
        if not op[side]["implicit"]:
            line = lines[op[side]["line"] - 1]
            require(op["name"].split(".")[-1] in line, f"{op['name']} is not on {side} line {op[side]['line']}")


def check_lineage(run: Json) -> None:
    entries = {entry["op"]["id"]: entry for entry in run["ops"]}
    stepped_on = {op["id"] for step in run["steps"] for op in [step["root"], *step["modified"]]}
    for number, entry in entries.items():
        op, fate = entry["op"], entry["fate"]
        name = f"{op['name']} (op {number})"
        require("input" in op or entry["createdBy"], f"no step created {name}")
        require("output" in op or entry["erasedBy"], f"no step erased {name}")
        if "input" in op:
            require(fate != "OP_FATE_UNSPECIFIED", f"{name} has no fate")
            require(fate != "OP_FATE_KEPT" or "output" in op, f"{name} is kept, but not in the output")
        if "output" in op:
            require(entry["origins"], f"{name} has no origin")
            fates = {entries[origin]["fate"] for origin in entry["origins"]}
            require(fates <= {"OP_FATE_KEPT", "OP_FATE_ABSORBED"}, f"{name} has an origin that nothing stands for")
            if not op["output"]["implicit"] and "input" in op and number not in stepped_on:
                require(number in entry["origins"] or fate == "OP_FATE_DEAD", f"{name} is not its own origin")


def check(server: Server, case: Case, options: str) -> None:
    def opt(*flags: str, more: str = "") -> bytes:
        return canon(server, "opt", *case.arguments(f"--canonicalize={options} {more}", *flags))

    run_id = json.loads(opt("--format=json"))["runId"]
    run = json.loads(canon(server, "trace", "export", run_id))
    output = run["output"].encode()
    require(opt("--no-trace").decode(errors="replace").encode() == output, "tracing changes the output")

    generic = ["--no-trace", "--mlir-print-op-generic"]
    check_ops(run["ops"], "input", run["input"], opt(*generic, more="max-iterations=0"))
    check_ops(run["ops"], "output", run["output"], opt(*generic))
    check_lineage(run)

    if run["steps"]:
        last = len(run["steps"])
        require(opt("--no-trace", more=f"stop-after-step={last}") == output, "the last step is not the output")
        steps = json.loads(canon(server, "trace", "show", run_id, "--diff", "--format=json"))["steps"]
        require(len(steps) == last, "a replay has other steps")
        require(opt("--no-trace", "--locations=fused") == output, "fused locations change the IR")


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="tests/conformance/traces", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--options", default="", help="the value of --canonicalize")
    options = parser.parse_args()

    cases = find_cases(options.folder)
    if not cases:
        parser.error(f"there are no .mlir files under {options.folder}")

    with running_server("--no-cache") as server, ThreadPoolExecutor(os.cpu_count()) as pool:

        def judge(case: Case) -> Verdict:
            if server.canon("opt", *case.arguments("--no-trace")).returncode == 1:
                return "skipped"  # It is not valid MLIR.
            try:
                check(server, case, options.options)
                return "passed"
            except BadTrace as problem:
                print(f"{case.path}: {problem}", flush=True)
                if server.process.poll() is not None:
                    sys.exit("canond died")
                return "failed"

        verdicts = list(pool.map(judge, cases))
    report("traces", verdicts)
    return 1 if "failed" in verdicts else 0


if __name__ == "__main__":
    sys.exit(main())
