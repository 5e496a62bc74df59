"""Runs pipelines that cover each of MLIR's drivers on every .mlir file under a folder, with tracing on.

The output must be mlir-opt-22's, with its locations, and the steps must account for every op. Where mlir-opt crashes,
hangs or varies from run to run, there is nothing to compare with. Where it fails, so must canon, unless it recovers
from invalid IR.
"""

import argparse
import base64
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.conformance.cases import Case, Verdict, find_cases, report
from tests.support.accounting import find_unaccounted
from tests.support.lowering import TOSA_TO_LLVM
from tests.support.programs import Server, mlir_opt, mlir_opt_varies, running_server

ORACLE_TIMEOUT_SECONDS = 20
# A few lowerings make more than a hundred thousand ops.
EXPORT_TIMEOUT_SECONDS = 900

PIPELINES = {
    "greedy": "--fold-memref-alias-ops --expand-strided-metadata --linalg-generalize-named-ops",
    "greedy-on-ops": "--affine-simplify-structures --scf-for-loop-peeling --affine-expand-index-ops",
    "walk": "--arith-unsigned-when-equivalent --scf-forall-to-for --convert-complex-to-standard",
    "partial-conversion": "--lower-affine --arith-expand --convert-scf-to-cf",
    "conversion-with-casts": "--convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts",
    "conversion-without-rollback": "--convert-scf-to-cf --convert-to-llvm=allow-pattern-rollback=false",
    "mixed-drivers": "--convert-vector-to-scf --convert-vector-to-llvm --convert-func-to-llvm",
    "inliner": "--inline --symbol-dce",
    "by-hand": "--cse --sccp --loop-invariant-code-motion --mem2reg --remove-dead-values",
    "bufferize": "--one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline",
    "named-pipeline": "--tosa-to-linalg-pipeline",
    "tosa-to-llvm": f"'--pass-pipeline={TOSA_TO_LLVM}'",
}


def find_problem(server: Server, arguments: list[str], expected: subprocess.CompletedProcess[bytes]) -> str | None:
    result = server.canon("opt", *arguments, "--format=json")
    if not result.stdout:
        return None if result.returncode == expected.returncode == 1 else result.stderr.decode()[:300]
    response = json.loads(result.stdout)
    causes = {each["cause"] for each in response["recoveries"]}
    if expected.returncode == 1 and (result.returncode == 1 or causes == {"CAUSE_INVALID_IR"}):
        return None
    if causes or result.returncode != expected.returncode or base64.b64decode(response["output"]) != expected.stdout:
        return f"differs ({response['outcome']}, {causes or 'no recovery'})"
    if not response["runId"]:
        return response["trace"]["notStoredReason"] or "has no trace"
    exported = server.canon("trace", "export", response["runId"], check=True, timeout=EXPORT_TIMEOUT_SECONDS)
    return find_unaccounted(json.loads(exported.stdout))


def judge(server: Server, case: Case, flags: str) -> Verdict:
    arguments = case.arguments(*shlex.split(flags), "--mlir-print-debuginfo")
    try:
        expected = mlir_opt(*arguments, timeout=ORACLE_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        return "skipped"
    if expected.returncode not in (0, 1):
        return "skipped"
    if problem := find_problem(server, arguments, expected):
        # Without assertions, mlir-opt may print a type that it cannot read.
        if "OUTCOME_INVALID_OUTPUT" in problem and mlir_opt(*case.flags, stdin=expected.stdout).returncode == 1:
            return "skipped"
        if problem.startswith("differs") and mlir_opt_varies(*arguments):
            return "skipped"
        print(f"{problem}: canon opt {shlex.join(arguments)}", flush=True)
        return "failed"
    return "passed"


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="tests/conformance/pipelines", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", action="append", choices=PIPELINES, help="use this pipeline; may be repeated")
    parser.add_argument("--rotate", action="store_true", help="give each file only one of the pipelines")
    parser.add_argument("--seed", type=int, default=1, help="for the rotation")
    options = parser.parse_args()

    cases = find_cases(options.folder)
    if not cases:
        parser.error(f"there are no .mlir files under {options.folder}")
    names = options.only or list(PIPELINES)
    verdicts: list[Verdict] = []
    with running_server("--no-cache") as server, ThreadPoolExecutor(os.cpu_count()) as pool:
        for index, name in enumerate(names):
            if mlir_opt(*shlex.split(PIPELINES[name])).returncode != 0:
                print(f"{name}: skipped, since this mlir-opt lacks one of its passes or options")
                continue
            chosen = cases[(index + options.seed) % len(names)::len(names)] if options.rotate else cases
            results = list(pool.map(lambda case: judge(server, case, PIPELINES[name]), chosen))
            report(name, results)
            verdicts += results
    report("total", verdicts)
    return 1 if "failed" in verdicts else 0


if __name__ == "__main__":
    sys.exit(main())
