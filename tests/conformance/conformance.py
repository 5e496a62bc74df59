"""Compares `canon opt` with mlir-opt-22, byte for byte, on every .mlir file under a folder.

Where mlir-opt crashes or hangs there is nothing to compare with, and the file is skipped. Elsewhere a
recovery is a failure. cases.py says which flags a file gets.

Then the files go to the same server in two shuffled orders, and must give the same bytes both times.
"""

import argparse
import os
import random
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.conformance.cases import Case, Verdict, find_cases, report
from tests.support.programs import Server, mlir_opt, running_server

ORACLE_TIMEOUT_SECONDS = 20

# Patterns that fire often in real IR, by the names that mlir-opt takes.
COMMON_PATTERNS = ",".join(
    "{" + name + "}"
    for name in [
        "(anonymous namespace)::AddIAddConstant",
        "(anonymous namespace)::EraseDeadLinalgOp",
        "(anonymous namespace)::SimplifyAffineOp<mlir::affine::AffineApplyOp>",
        "(anonymous namespace)::SimplifyAffineOp<mlir::affine::AffineLoadOp>",
        "(anonymous namespace)::SimplifyDeadAlloc<mlir::memref::AllocOp>",
        "(anonymous namespace)::SimplifyAllocConst<mlir::memref::AllocOp>",
        "FoldTensorCastProducerOp",
        "mlir::OpWithOffsetSizesAndStridesConstantArgumentFolder<mlir::memref::SubViewOp, "
        "SubViewReturnTypeCanonicalizer, SubViewCanonicalizer>",
    ]
)

OPTION_SETS = {
    "defaults": ["--canonicalize"],
    "debuginfo": ["--canonicalize", "--mlir-print-debuginfo"],
    "bottom-up": ["--canonicalize=top-down=false"],
    "regions-disabled": ["--canonicalize=region-simplify=disabled"],
    "regions-normal": ["--canonicalize=region-simplify=normal"],
    "regions-aggressive": ["--canonicalize=region-simplify=aggressive"],
    "one-iteration": ["--canonicalize=max-iterations=1"],
    "two-rewrites": ["--canonicalize=max-num-rewrites=2"],
    "disable-list": [f"--canonicalize=disable-patterns={COMMON_PATTERNS}"],
    "enable-list": [f"--canonicalize=enable-patterns={COMMON_PATTERNS}"],
    "bytecode": ["--canonicalize", "--emit-bytecode"],
    "with-cse": ["--canonicalize", "--cse", "--canonicalize"],
    "clean-up": ["--inline", "--sccp", "--canonicalize", "--loop-invariant-code-motion", "--symbol-dce"],
    "nested": ["--pass-pipeline=builtin.module(func.func(cse,canonicalize{top-down=false}),any(canonicalize),sccp)"],
}


def spell_for(server: Server, flags: list[str]) -> list[str]:
    """The name of an anonymous namespace depends on the compiler that built MLIR."""
    namespace = server.json("patterns", "AddIAddConstant")["patterns"][0]["fullName"].split("::")[0]
    return [flag.replace("(anonymous namespace)", namespace) for flag in flags]


def compare(server: Server, arguments: list[str]) -> Verdict:
    try:
        expected = mlir_opt(*arguments, timeout=ORACLE_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        return "skipped"
    if expected.returncode not in (0, 1):
        return "skipped"
    actual = server.canon("opt", *arguments)
    if b"warning: left out " in actual.stderr:
        print(f"LEAVES OUT A REWRITE: canon opt {shlex.join(arguments)}")
        return "failed"
    if (actual.returncode, actual.stdout) == (expected.returncode, expected.stdout):
        return "passed"
    if server.process.poll() is not None:
        sys.exit(f"canond died at or shortly before: canon opt {shlex.join(arguments)}")
    print(f"DIFFERS (exit {actual.returncode}, mlir-opt {expected.returncode}): canon opt {shlex.join(arguments)}")
    return "failed"


def compare_orders(server: Server, cases: list[Case], seed: int) -> list[Verdict]:
    shuffler = random.Random(seed)
    flags = OPTION_SETS["debuginfo"]
    first, second = (
        {case: server.canon("opt", *case.arguments(*flags)) for case in shuffler.sample(cases, len(cases))}
        for _ in range(2)
    )
    verdicts: list[Verdict] = []
    for case in cases:
        one, other = first[case], second[case]
        same = one.returncode in (0, 1) and (one.stdout, one.stderr) == (other.stdout, other.stderr)
        if not same:
            print(f"DEPENDS ON ORDER (--seed={seed}): {case.path}")
        verdicts.append("passed" if same else "failed")
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="tests/conformance/run", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", action="append", choices=OPTION_SETS, help="use this option set; may be repeated")
    parser.add_argument("--rotate", action="store_true", help="give each file the first option set and one other")
    parser.add_argument("--seed", type=int, default=1, help="for the rotation and the shuffles")
    options = parser.parse_args()

    cases = find_cases(options.folder)
    if not cases:
        parser.error(f"there are no .mlir files under {options.folder}")
    option_sets = options.only or list(OPTION_SETS)

    verdicts: list[Verdict] = []
    no_oracle: set[Case] = set()
    with running_server("--no-cache") as server, ThreadPoolExecutor(os.cpu_count()) as pool:
        for index, name in enumerate(option_sets):
            stride = len(option_sets) - 1
            chosen = cases[(index + options.seed) % stride::stride] if options.rotate and index > 0 else cases
            flags = spell_for(server, OPTION_SETS[name])
            results = list(pool.map(lambda case: compare(server, case.arguments(*flags)), chosen))
            no_oracle.update(case for case, result in zip(chosen, results) if result == "skipped")
            report(name, results)
            verdicts += results
        results = compare_orders(server, [case for case in cases if case not in no_oracle], options.seed)
        report("shuffled", results)
        verdicts += results
    report("total", verdicts)
    return 1 if "failed" in verdicts else 0


if __name__ == "__main__":
    sys.exit(main())
