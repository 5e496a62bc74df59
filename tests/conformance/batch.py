"""Compares `canon batch` with mlir-opt-22 on every .mlir file under a folder.

Then it runs the batch again: on the same server, after a restart, and from a copy of the folder. Each of those must
give the same outputs, all from the cache.
"""

import argparse
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.conformance.cases import Verdict, report
from tests.support.programs import Server, mlir_opt, running_server, scratch_folder

FLAGS = ("--canonicalize", "--allow-unregistered-dialect", "--split-input-file")


def check(name: str, server: Server, folder: Path, expected: dict[Path, bytes | None], cached: bool) -> bool:
    with scratch_folder() as out:
        summary = server.json("batch", *FLAGS, f"--out-dir={out}", folder)
        verdicts: list[Verdict] = []
        for path, text in expected.items():
            same = text == ((out / path).read_bytes() if (out / path).exists() else None)
            if not same:
                print(f"DIFFERS: {folder / path}")
            verdicts.append("passed" if same else "failed")
    report(f"{name} ({summary['cached']} cached)", verdicts)
    return "failed" not in verdicts and (not cached or summary["cached"] == summary["total"])


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="tests/conformance/batch", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    paths = sorted(path.relative_to(folder) for path in folder.rglob("*.mlir"))
    if not paths:
        parser.error(f"there are no .mlir files under {folder}")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda path: mlir_opt(*FLAGS, folder / path), paths)
        expected = {path: each.stdout if each.returncode == 0 else None for path, each in zip(paths, results)}

    with scratch_folder() as scratch:
        copy = shutil.copytree(folder, scratch / "another name")
        with running_server(f"--data-dir={scratch}/data") as server:
            passed = [check(name, server, folder, expected, cached=name == "again") for name in ("first", "again")]
        with running_server(f"--data-dir={scratch}/data") as server:
            passed.append(check("after a restart", server, folder, expected, cached=True))
            passed.append(check("from a copy", server, copy, expected, cached=True))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
