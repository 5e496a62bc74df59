"""Runs clang-tidy on every source in compile_commands.json, and fails on any finding.

Most of its time would go to parsing the same headers again. So a folder's sources are first checked as one unit. If
that fails, be it only because two of them use one private name, the verdict comes from checking them one by one.
"""

import json
import os
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def tidy(source: Path, *options: str) -> subprocess.CompletedProcess[bytes]:
    command = ["clang-tidy-22", "-p", ".", "--quiet", *options, str(source)]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def passes_as_one(unit: dict[Path, list[str]]) -> bool:
    # The source with the most flags has the include paths of the others.
    main, *others = sorted(unit, key=lambda source: len(unit[source]), reverse=True)
    defines = {flag for source in others for flag in unit[source] if flag.startswith("-D")} - set(unit[main])
    flags = [f"--extra-arg={flag}" for flag in (*defines, *(f"--include={source}" for source in others))]
    return bool(others) and tidy(main, "--checks=-bugprone-suspicious-include", *flags).returncode == 0


def main() -> None:
    units: dict[Path, dict[Path, list[str]]] = defaultdict(dict)
    for entry in json.loads(Path("compile_commands.json").read_text()):
        source = Path(entry["file"])
        is_program = source.stem.endswith("_test") or "int main(" in source.read_text()
        units[source if is_program else source.parent][source] = entry["arguments"]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = zip(units.values(), pool.map(passes_as_one, units.values()))
        sources = [source for unit, passed in verdicts if not passed for source in unit]
        failures = [result.stdout for result in pool.map(tidy, sources) if result.returncode != 0]
    sys.stdout.buffer.writelines(failures)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
