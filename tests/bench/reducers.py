"""Times `canon reduce` and mlir-reduce on a crash that is buried in a large module."""

import re
import shlex
import time
from pathlib import Path

from tests.support.modules import buried
from tests.support.programs import CANON, MLIR_OPT, Server, count_ops, run, scratch_folder

OPS = 10_000
PATIENCE = 60
TIMED_OUT = 124


def flags_of(case: Path) -> list[str]:
    """They follow "RUN:" or "Flags:" in a comment."""
    stated = re.search(r"^//.*(?:RUN|Flags): (.*)", case.read_text(), re.MULTILINE)
    return shlex.split(stated[1]) if stated else ["--canonicalize"]


def time_reducer(*command: str | Path) -> str:
    start = time.perf_counter()
    # This ends the test commands too.
    result = run("timeout", str(PATIENCE), *command, timeout=2 * PATIENCE)
    seconds = time.perf_counter() - start
    if result.returncode == 0:
        return f"{seconds:6.1f} s, {count_ops(result.stdout):5} ops"
    return f"{seconds:6.1f} s, " + ("timed out" if result.returncode == TIMED_OUT else "   failed")


def compare_reducers(server: Server, case: Path) -> None:
    flags = flags_of(case)
    with scratch_folder() as folder:
        module, test = folder / "buried.mlir", folder / "test"
        module.write_bytes(buried(case.read_bytes(), OPS))
        # To mlir-reduce, a status of 1 says that the module still goes wrong.
        command = f"LLVM_DISABLE_SYMBOLIZATION=1 {shlex.join([MLIR_OPT, *flags])}"
        test.write_text(f'#!/bin/sh\n{command} "$1" >/dev/null 2>&1\n[ $? -lt 128 ]\n')
        test.chmod(0o755)
        theirs = time_reducer("mlir-reduce-22", module, f"--reduction-tree=traversal-mode=0 test={test}")
        ours = time_reducer(CANON, f"--server={server.address}", "reduce", module, *flags)
    print(f"Reducing {case.stem:40} mlir-reduce {theirs}   canon {ours}", flush=True)
