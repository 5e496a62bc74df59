"""Runs --check-rewrites on every file of a corpus, lists the alarms, and counts the verdicts."""

import argparse
import json
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tests.support.programs import Server, running_server

DIALECTS = "arith index math complex ub cf scf affine vector tensor memref bufferization tosa linalg llvm".split()
FLAGS = ("--allow-unregistered-dialect", "--split-input-file")
LEAST_SHARE = 0.8


def check(server: Server, file: Path, passes: str) -> tuple[list[Any], bool]:
    """Returns the steps, and whether the output is as without the check."""
    plain, checked = (
        json.loads(server.canon("opt", *FLAGS, passes, *more, "--format=json", file, timeout=600).stdout or "{}")
        for more in (["--no-trace"], ["--check-rewrites"])
    )
    steps = server.json("trace", "show", checked["runId"]).get("steps", []) if "runId" in checked else []
    return steps, plain.get("output") == checked.get("output")


def report(title: str, counts: Counter[str]) -> float:
    share = 1 - counts["VERDICT_NOT_CHECKED"] / max(counts.total(), 1)
    words = ", ".join(
        f"{count} {verdict.removeprefix('VERDICT_').lower()}" for verdict, count in sorted(counts.items())
    )
    print(f"{title}: {share:.1%} of {counts.total()} have a verdict ({words})")
    return share


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/conformance/checks", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--passes", default="--canonicalize", help="one flag of canon opt")
    options = parser.parse_args()
    files = sorted(options.folder.rglob("*.mlir"))
    everything: Counter[str] = Counter()
    covered: Counter[str] = Counter()
    rewrites: Counter[str] = Counter()
    gaps: Counter[str] = Counter()
    changed = 0
    with running_server() as server, ThreadPoolExecutor(2) as pool:
        for file, (steps, is_same) in zip(files, pool.map(lambda each: check(server, each, options.passes), files)):
            if not is_same:
                print(f"{file}: checking changes the output")
                changed += 1
            for step in steps:
                found, op = step["check"], step["root"]["name"]
                everything[found["verdict"]] += 1
                is_open = found["verdict"] == "VERDICT_NOT_CHECKED"
                if op.split(".")[0] in DIALECTS:
                    covered[found["verdict"]] += 1
                    rewrites[found["verdict"]] += step["kind"] in ("STEP_KIND_PATTERN", "STEP_KIND_FOLD")
                    gaps[f"{found['gap']} {step.get('pattern', '')} on {op}" if is_open else ""] += 1
                if "counterexample" in found:
                    line = step["root"]["locations"][0].get("line")
                    print(f"{file}:{line}: {step.get('pattern') or 'fold'} on {op}: {found['counterexample']}")
    del gaps[""]
    print(*(f"{count:6} {gap}" for gap, count in gaps.most_common(20)), sep="\n")
    report("All steps", everything)
    share = report("Steps on ops of the dialects with semantics", covered)
    report("Of those, patterns and folds", rewrites)
    return 1 if changed or share < LEAST_SHARE else 0


if __name__ == "__main__":
    sys.exit(main())
