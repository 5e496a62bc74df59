"""Runs the RUN lines of MLIR's own tests, once with mlir-opt-22 and once with canon-opt in its place.

FOLDER is mlir/test in LLVM's sources, or a part of it. A line counts if it calls mlir-opt and passes with mlir-opt-22.
canon-opt is first given a server by name, so that every run is traced and none falls back on the real tool. A test that
fails there is run again with a server of canon-opt's own, which allows that. The exit status is 1 unless 99
lines in a hundred pass through the first server.
"""

import argparse
import os
import re
import signal
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.programs import CANOND, running_server, scratch_folder

LLVM_BIN = Path("/usr/lib/llvm-22/bin")
TIMEOUT_SECONDS = 60
# Such a test needs more of lit than substitutions, or programs that run the IR.
NEEDS_LIT = re.compile(r"\b(XFAIL|DEFINE|REDEFINE):|mlir-[a-z-]*runner")


def read_run_lines(path: Path) -> list[str]:
    text = path.read_text(errors="replace")
    if NEEDS_LIT.search(text):
        return []
    joined = "\n".join(part.strip() for part in re.findall(r"\bRUN:(.*)", text))
    return joined.replace("\\\n", " ").splitlines()


def run_line(line: str, path: Path, scratch: Path, environment: dict[str, str]) -> bool:
    values = {"s": path, "S": path.parent, "p": path.parent, "t": scratch / "tmp", "T": scratch, "%": "%"}
    command = re.sub(r"%([sSptT%])", lambda match: str(values[match[1]]), line)
    with subprocess.Popen(
        ["bash", "-o", "pipefail", "-c", command], cwd=scratch, env=environment, start_new_session=True,
        stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
    ) as shell:
        try:
            return shell.wait(TIMEOUT_SECONDS) == 0
        except subprocess.TimeoutExpired:
            os.killpg(shell.pid, signal.SIGKILL)
            return False


def run_test(lines: list[str], path: Path, environment: dict[str, str]) -> list[bool]:
    """The lines of a test share their scratch files."""
    with scratch_folder() as scratch:
        return [run_line(line, path, scratch, environment) for line in lines]


def judge(path: Path, theirs: dict[str, str], served: dict[str, str], local: dict[str, str]) -> list[str]:
    lines = read_run_lines(path)
    expected = run_test(lines, path, theirs)
    by_server = run_test(lines, path, served) if any(expected) else expected
    by_tool = by_server if by_server == expected else run_test(lines, path, local)
    verdicts = []
    for index, line in enumerate(lines):
        if "mlir-opt" in line and expected[index]:
            verdicts.append("served" if by_server[index] else "real tool" if by_tool[index] else "failed")
            if not by_server[index]:
                print(f"{verdicts[-1]}: {path}: {line}", flush=True)
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="tests/conformance/run-lines", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, nargs="+", help="a folder, or one test")
    options = parser.parse_args()

    paths = sorted(
        path.absolute() for each in options.folder for path in ([each] if each.is_file() else each.rglob("*.mlir"))
    )
    with running_server("--no-cache") as server, scratch_folder() as stand_in:
        (stand_in / "mlir-opt").symlink_to(CANOND.with_name("canon-opt"))
        theirs = {"PATH": f"{LLVM_BIN}:{os.environ['PATH']}"}
        ours = {"PATH": f"{stand_in}:{theirs['PATH']}"}
        worlds = (theirs, {**ours, "CANON_SERVER": server.address}, {**ours, "CANON_LOCAL": "1"})
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            counts = Counter(each for test in pool.map(lambda path: judge(path, *worlds), paths) for each in test)
    print(f"{counts.total()} RUN lines: {counts['served']} pass through the server, "
          f"{counts['real tool']} through the real tool, and {counts['failed']} fail")
    return 0 if counts and 100 * counts["served"] >= 99 * counts.total() else 1


if __name__ == "__main__":
    sys.exit(main())
