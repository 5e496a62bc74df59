"""Canonicalizes a file, and says which patterns did it. docs/python.md says how to install the package.

Usage: canonicalize.py FILE
"""

import sys
from pathlib import Path

import canon


def main(path: str) -> None:
    with canon.Client() as client:
        result = client.optimize(Path(path), region_simplify="aggressive")
        print(result.text, end="")
        for step in client.list_steps(result):
            if step.pattern:
                print(f"{step.pattern} rewrote {step.root.name}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (canon.Error, OSError) as error:
        sys.exit(str(error))
