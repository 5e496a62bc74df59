"""Golden files. Run this module, through tests/goldens/update, to rewrite the expectations.

cases/NAME.mlir opens with lines that give flags for `canon opt`, and cases/NAME.out holds what they print.

    // RUN: FLAGS       mlir-opt-22 must print the same and end the same way
    // EXTRA: FLAGS     for what mlir-opt-22 cannot do
"""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from tests.support.programs import Server, running_server

CASES = Path(__file__).absolute().parent / "cases"


@dataclass
class Command:
    flags: str
    like_mlir_opt: bool

    def arguments(self, case: Path) -> list[str]:
        return [case.name, *shlex.split(self.flags)]


def cases() -> list[Path]:
    return sorted(CASES.glob("*.mlir"))


def commands(case: Path) -> list[Command]:
    lines = re.findall(r"^// (RUN|EXTRA):(.*)$", case.read_text(), re.MULTILINE)
    return [Command(flags.strip(), like_mlir_opt=kind == "RUN") for kind, flags in lines]


def results(server: Server, case: Path) -> list[str]:
    texts = []
    for command in commands(case):
        result = server.canon("opt", *command.arguments(case), cwd=CASES)
        ending = f"exit {result.returncode}\n\n" if result.returncode else ""
        texts.append((result.stderr + result.stdout).decode() + ending)
    return texts


def transcript(case: Path, texts: list[str]) -> str:
    return "".join(f"$ canon opt {command.flags}\n{text}" for command, text in zip(commands(case), texts))


if __name__ == "__main__":
    with running_server() as running:
        for path in cases():
            path.with_suffix(".out").write_text(transcript(path, results(running, path)))
