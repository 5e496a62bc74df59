"""Makes large modules of the .mlir files under a folder, and compares `canon opt` with mlir-opt-22 on them.

Comments between a file's functions put each into a group of its own. Files are also joined, and given weights. The
traces of groups are compared with those of the whole module.
"""

import argparse
import json
import math
import os
import random
import re
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from tests.conformance.cases import Verdict, find_cases, report
from tests.support.programs import Server, mlir_opt, mlir_opt_varies, running_server, scratch_folder

ANY_DIALECT = "--allow-unregistered-dialect"
ON_FUNCTIONS = "--pass-pipeline=builtin.module(func.func(canonicalize,cse,lower-affine,canonicalize))"
MAX_BYTES = 100_000
MAX_PADDINGS = 12
FILLER = b"// " + b"." * 70_000 + b"\n"
# A module that may have a distinct attribute is taken as a whole.
WHOLE = b"\n// distinct[\n"
WEIGHTS = b'dense<"0x%s"> : tensor<300000xi8>' % random.Random(0).randbytes(300_000).hex().encode()


def printed(text: bytes, *flags: str) -> bytes:
    return mlir_opt(ANY_DIALECT, *flags, stdin=text).stdout


def pad(text: bytes) -> bytes:
    starts = [each.start() for each in re.finditer(rb"(?m)^ {0,2}\"?(func\.func|llvm\.func|memref\.global)\b", text)]
    if not starts:
        return b""
    extra = b"".join(b"func.func private @padding%d()\n" % index + FILLER for index in range(3))
    for start in reversed(starts[1:MAX_PADDINGS]):
        text = text[:start] + FILLER + text[start:]
    return text[:starts[0]] + extra + text[starts[0]:]


def with_tabs_and_crlf(text: bytes) -> bytes:
    return re.sub(rb"(?m)^ +", b"\t", pad(text)).replace(b"\n", b"\r\n")


def join(text: bytes) -> bytes:
    """Copies of the module's ops, each with symbols and aliases of its own."""
    parts = re.fullmatch(rb"(?s)((?:[#!][^\n]*\n)*)module [^\n]*\n(.*\n)}\n+", printed(text))
    if not parts:
        return b""
    names = b"|".join(re.findall(rb"(?m)^[#!](\w+) =", parts[1]) or [b"-"])
    own = re.compile(rb'@"?|sym_name = "|[#!](?=(?:%s)\b(?![.<]))' % names)
    return pad(b"".join(own.sub(rb"\g<0>copy%d_" % index, parts[1] + parts[2]) for index in range(3)))


def with_weights(text: bytes) -> bytes:
    """Each splat that is large enough gets weights that vary, and there is one more tensor in any case."""
    dice = random.Random(0)

    def fill(match: re.Match[bytes]) -> bytes:
        size = math.prod(map(int, match[2].split(b"x")[:-1])) * int(match[3]) // 8
        data = dice.randbytes(size).hex().encode() if 8192 <= size <= 1_000_000 else b""
        return b'dense<"0x%s"> : %s' % (data, match[1]) if data else match[0]

    splat = rb'dense(?:<[^"[>]+>|_resource<__elided__>) : (tensor<((?:\d+x)+)[fi](8|16|32|64)>)'
    more = b'func.func private @weights() attributes {data = %s}\n' % WEIGHTS
    return re.sub(splat, fill, printed(text), count=8) + more


FORMS: dict[str, tuple[Callable[[bytes], bytes], tuple[str, ...]]] = {
    "padded": (pad, ("--canonicalize",)),
    "with tabs and CRLF": (with_tabs_and_crlf, ("--canonicalize",)),
    "with locations": (lambda text: pad(printed(text, "--mlir-print-debuginfo")), ("--canonicalize",)),
    "joined": (join, ("--canonicalize",)),
    "joined, through a pipeline": (join, (ON_FUNCTIONS,)),
    "with weights": (with_weights, ("--canonicalize", "--cse")),
    "with weights, as bytecode": (lambda text: printed(with_weights(text), "--emit-bytecode"),
                                  ("--canonicalize", "--emit-bytecode")),
}


def run_traced(server: Server, text: bytes, flags: tuple[str, ...]) -> tuple[bytes, Any]:
    with scratch_folder() as folder:
        output = server.canon("opt", *flags, f"--trace-out={folder}/trace", stdin=text).stdout
        trace = json.loads((folder / "trace").read_bytes()) if (folder / "trace").exists() else {}
    return output, (trace.get("ops"), trace.get("steps"))


def check(server: Server, form: str, path: Path) -> Verdict:
    make, passes = FORMS[form]
    flags = (ANY_DIALECT, *passes)
    text = make(max(path.read_bytes().split(b"// -----"), key=len))
    # mlir-opt keeps a carriage return inside an attribute of an unregistered dialect, and canon does not.
    clean = text.replace(b"\r\n", b"\n") if "CRLF" in form else text
    if not text or (expected := mlir_opt(*flags, stdin=clean)).returncode != 0:
        return "skipped"
    output, trace = run_traced(server, text, flags)
    if output != expected.stdout:
        if mlir_opt_varies(*flags, stdin=text):
            return "skipped"
        print(f"DIFFERS: {path}, {form}")
        return "failed"
    # A few patterns go by addresses, so a trace may need several tries to recur.
    if "weights" not in form and all(trace != run_traced(server, text + WHOLE, flags)[1] for _ in range(10)):
        print(f"THE TRACE DIFFERS: {path}, {form}")
        return "failed"
    return "passed"


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="tests/conformance/padded", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rotate", action="store_true", help="give each file one of the forms")
    options = parser.parse_args()
    paths = [case.path for case in find_cases(options.folder) if case.path.stat().st_size <= MAX_BYTES]
    if not paths:
        parser.error(f"there are no small .mlir files under {options.folder}")
    has_failed = False
    for index, form in enumerate(FORMS):
        with running_server("--no-cache") as server, ThreadPoolExecutor(os.cpu_count()) as pool:
            chosen = paths[index::len(FORMS)] if options.rotate else paths
            verdicts = list(pool.map(partial(check, server, form), chosen))
            note = (f"{server.count_in_log('needs-weights')} asked for weights" if "weights" in form
                    else f"{server.count_in_log('in_groups')} in groups")
        report(f"{form} ({note})", verdicts)
        has_failed |= "failed" in verdicts
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
