"""Checks `canon trace compare` on the .mlir files under a folder.

It runs them as one batch, and again with one of the most used patterns disabled. Whichever of the two is the base, the
comparison must name exactly the files whose output differs, and that pattern for each.
"""

import argparse
import sys
from pathlib import Path

from tests.conformance.batch import FLAGS
from tests.support.programs import Server, running_server, scratch_folder


def build(server: Server, folder: Path, name: str, *flags: str) -> dict[str, bytes | None]:
    """Returns the output of each file, if it has one."""
    with scratch_folder() as out:
        server.json("batch", *FLAGS, *flags, f"--label=build={name}", f"--out-dir={out}", folder)
        outputs = {str(path): out / path.relative_to(folder) for path in folder.rglob("*.mlir")}
        return {name: path.read_bytes() if path.exists() else None for name, path in outputs.items()}


def check(server: Server, folder: Path, usual: dict[str, bytes | None], pattern: str) -> bool:
    without = build(server, folder, pattern, f"--disable-patterns={pattern}")
    expected = {name for name in usual if usual[name] != without[name]}
    passed = bool(expected)
    for base, new in ("usual", pattern), (pattern, "usual"):
        files = server.json("trace", "compare", f"--base=build={base}", f"--new=build={new}")["files"]
        named = {each["file"]: each["pattern"] for each in files}
        for name in sorted(expected | named.keys()):
            # A file that fails has no output on disk, though some of its modules may have one.
            is_hidden = usual[name] is None and without[name] is None
            if named.get(name) != pattern or (name not in expected and not is_hidden):
                print(f"WRONG from {base} to {new}: {name}: {named.get(name, 'not named')}")
                passed = False
    print(f"without {pattern}: {len(expected)} of {len(usual)} outputs differ, and compare names {len(named)}")
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="tests/conformance/compare", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--patterns", type=int, default=2, help="how many patterns to try, one after another")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    with running_server() as server:
        usual = build(server, folder, "usual")
        counts = [each for each in server.json("trace", "stats")["patterns"] if not each["pattern"].startswith("fold:")]
        most_used = sorted(counts, key=lambda each: -int(each["runs"]))[:arguments.patterns]
        passed = [check(server, folder, usual, each["pattern"]) for each in most_used]
    return 0 if passed and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
