"""Lowers every TOSA module under a folder to the LLVM dialect, and checks the origins against mlir-opt-22's locations.

It fails if an op lacks an origin at which mlir-opt locates it, or if its origins change when the input has no
locations. It also counts the ops with an origin downstream of their location. Fusion and CSE rightly cause those, so
the count that matters is that of the same lowering without such passes.
"""

import argparse
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from pathlib import Path

from tests.conformance.cases import find_cases
from tests.support.lowering import TOSA_TO_LLVM, WITHOUT_MERGING, Tally, check_origins
from tests.support.programs import running_server


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="tests/conformance/origins", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--max-bytes", type=int, default=100_000, help="leave out larger files")
    options = parser.parse_args()

    paths = [case.path for case in find_cases(options.folder) if case.path.stat().st_size <= options.max_bytes]
    paths = [path for path in paths if re.search(rb'= "?tosa\.', path.read_bytes())]
    failed = False
    with running_server("--no-cache") as server, ThreadPoolExecutor(os.cpu_count()) as pool:
        for name, pipeline in (("the lowering", TOSA_TO_LLVM), ("without merging", WITHOUT_MERGING)):
            results = pool.map(lambda path: check_origins(server, path.read_bytes(), pipeline), paths)
            tallies = {path: tally for path, tally in zip(paths, results) if tally is not None}
            if not tallies:
                parser.error(f"there is no TOSA module under {options.folder} that mlir-opt can lower")
            for path, tally in tallies.items():
                if tally.missing or tally.unstable:
                    print(f"{path}: {tally}")
                    failed = True
            total = Tally(*map(sum, zip(*map(astuple, tallies.values()))))
            print(f"{name}, {len(tallies)} modules: {total}", flush=True)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
