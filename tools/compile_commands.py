"""Writes compile_commands.json, for clang-tidy and editors. Run it after a full build."""

import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def bazel(*arguments: str) -> str:
    return subprocess.run(["bazel", *arguments], cwd=ROOT, check=True, capture_output=True, text=True).stdout


def main() -> None:
    actions = json.loads(bazel("aquery", "--output=jsonproto", "mnemonic(CppCompile, //...)"))["actions"]
    execution_root = bazel("info", "execution_root").strip()
    commands = []
    for action in actions:
        arguments = action["arguments"]
        source = arguments[arguments.index("-c") + 1]
        if (ROOT / source).is_file() and not source.startswith("bazel-out/"):
            # Named by their real paths, the sources are found from the checkout.
            arguments[arguments.index(source)] = str(ROOT / source)
            commands.append({"directory": execution_root, "file": str(ROOT / source), "arguments": arguments})
    (ROOT / "compile_commands.json").write_text(json.dumps(commands, indent=1))


if __name__ == "__main__":
    main()
