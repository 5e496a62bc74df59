"""A user's Bazel project, in which the real Bazel runs."""

import shutil
from pathlib import Path

from tests.support.manual import blocks
from tests.support.programs import BIN, ROOT, Finished, run

LOAD = 'load("@rules_canon//:defs.bzl", "mlir_canonicalize")\n'


class BazelProject:
    def __init__(self, folder: Path, *command: str, **environment: str):
        self.folder = folder
        self.root = folder / "project"
        self.root.mkdir()
        self.command = command or ("bazel", f"--output_user_root={folder}/cache")
        # The checkout may be in /tmp, which Bazel 7's sandbox hides.
        self.environment = {"HOME": str(folder), "USER": "tester", "PATH": "/usr/bin:/bin",
                            "CANON_BIN": str(BIN.resolve()), **environment}
        shutil.copytree(ROOT / "deploy/bazel", folder / "rules")

    def documented(self, words: str) -> str:
        """The manual's one example that has these words, with this project's copy of the rules."""
        [example] = [each for each in blocks(ROOT / "docs/build-systems.md", "python") if words in each]
        return example.replace("/usr/share/canon/bazel", f"{self.folder}/rules")

    def bazel(self, *arguments: str) -> Finished:
        return run(*self.command, "--max_idle_secs=60", *arguments, cwd=self.root, env=self.environment, timeout=250)

    def build(self, *arguments: str) -> str:
        result = self.bazel("build", "--color=no", *arguments)
        assert result.returncode == 0, result.stderr.decode()
        return result.stderr.decode()

    def output(self, path: str, package: str = "ir") -> bytes:
        return (self.root / "bazel-bin" / package / path).read_bytes()
