"""Runs the RUN lines of MLIR's own tests, once with mlir-opt-22 and once with canon-opt in its place.

FOLDER is mlir/test in LLVM's sources, or a part of it. A line counts if it calls mlir-opt and passes with mlir-opt-22.
canon-opt is given a server by name, so every run is traced, and none falls back on the real tool.
"""

import argparse
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.conformance.cases import Verdict, report
from tests.support.programs import CANON_OPT, running_server, scratch_folder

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


def judge(path: Path, theirs: dict[str, str], ours: dict[str, str]) -> list[Verdict]:
    lines = read_run_lines(path)
    expected = run_test(lines, path, theirs)
    found = run_test(lines, path, ours) if any(expected) else expected
    verdicts: list[Verdict] = []
    for line, should_pass, passes in zip(lines, expected, found):
        if "mlir-opt" not in line:
            continue
        verdicts.append("skipped" if not should_pass else "passed" if passes else "failed")
        if verdicts[-1] == "failed":
            print(f"{path}: {line}", flush=True)
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="tests/conformance/run-lines", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, nargs="+", help="a folder, or one test")
    parser.add_argument("--program", type=Path, help="the server to use. Default: canond")
    parser.add_argument("--at-least", type=float, default=99, metavar="PERCENT", help="fail below this. Default: 99")
    options = parser.parse_args()

    paths = sorted(
        path.absolute() for each in options.folder for path in ([each] if each.is_file() else each.rglob("*.mlir"))
    )
    program = {"program": options.program} if options.program else {}
    with running_server("--no-cache", **program) as server, scratch_folder() as stand_in:
        (stand_in / "mlir-opt").symlink_to(CANON_OPT)
        theirs = {"PATH": f"{LLVM_BIN}:{os.environ['PATH']}"}
        ours = {"PATH": f"{stand_in}:{theirs['PATH']}", "CANON_SERVER": server.address}
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            verdicts = [each for test in pool.map(lambda path: judge(path, theirs, ours), paths) for each in test]
    report("RUN lines", verdicts)
    passed, failed = verdicts.count("passed"), verdicts.count("failed")
    return 0 if passed and 100 * passed >= options.at_least * (passed + failed) else 1


if __name__ == "__main__":
    sys.exit(main())
