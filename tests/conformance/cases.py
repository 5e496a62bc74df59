"""The .mlir files under a folder, and the flags that each needs.

A MANIFEST.tsv in the folder, with columns `path` and `flags`, gives each file's flags. Other files get
--allow-unregistered-dialect, and --split-input-file if they hold the marker.
"""

import csv
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Verdict = Literal["passed", "failed", "skipped"]


@dataclass(frozen=True)
class Case:
    path: Path
    flags: tuple[str, ...]

    def arguments(self, *more: str) -> list[str]:
        return [str(self.path), *self.flags, *more]


def find_cases(folder: Path) -> list[Case]:
    listed = {}
    if (manifest := folder / "MANIFEST.tsv").exists():
        with manifest.open() as rows:
            listed = {folder / row["path"]: row["flags"].split() for row in csv.DictReader(rows, delimiter="\t")}

    def guess_flags(path: Path) -> list[str]:
        return ["--allow-unregistered-dialect"] + (["--split-input-file"] if b"// -----" in path.read_bytes() else [])

    paths = sorted(path for path in folder.rglob("*.mlir") if path.is_file())
    return [Case(path, tuple(listed[path] if path in listed else guess_flags(path))) for path in paths]


def report(name: str, verdicts: list[Verdict]) -> None:
    counts = Counter(verdicts)
    print(f"{name}: {counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped", flush=True)
