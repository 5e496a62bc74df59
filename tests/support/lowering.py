"""A lowering from TOSA to the LLVM dialect, and what mlir-opt's locations say about its origins."""

import json
import re
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from tests.support.programs import Server, mlir_opt, mlir_opt_varies

TOSA_TO_LLVM = (
    "builtin.module(func.func(canonicalize,tosa-to-linalg-named,tosa-to-linalg,tosa-to-tensor,tosa-to-arith,"
    "canonicalize,linalg-fuse-elementwise-ops,cse),"
    "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map},"
    "canonicalize,buffer-deallocation-pipeline,convert-linalg-to-loops,expand-strided-metadata,lower-affine,"
    "canonicalize,convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts,canonicalize)"
)

# No pass of this one merges or fuses ops, so no op has a reason to stand for a later one.
WITHOUT_MERGING = re.sub(r",?\b(canonicalize|cse|linalg-fuse-elementwise-ops|buffer-deallocation-pipeline)\b", "",
                         TOSA_TO_LLVM).replace("(,", "(")

SHOWN = ("--allow-unregistered-dialect", "--mlir-print-op-generic", "--mlir-print-debuginfo",
         "--mlir-print-local-scope")
# An export lists no more origins than this.
MAX_LISTED = 100


@dataclass
class Tally:
    ops: int = 0
    located: int = 0  # mlir-opt locates these at ops of the input.
    missing: int = 0  # These lack such an op among their origins.
    unknown: int = 0  # These have an origin that is not known.
    downstream: int = 0  # These have an origin that uses the results of all those ops, directly or not.
    unstable: int = 0  # These have other origins if the input has no locations.


def find_ancestors(generic: str) -> dict[int, set[int]]:
    """For the line of each op, the lines of the ops whose results it uses, directly or not."""
    defined: dict[str, int] = {}
    ancestors: dict[int, set[int]] = {}
    for number, line in enumerate(generic.split("\n"), start=1):
        if line.lstrip().startswith("^"):
            for name in re.findall(r"%\w+", line):
                defined.pop(name, None)
        elif op := re.match(r' *(?:(%\w+)[^=]* = )?"[^"]+"\(([^)]*)\)', line):
            producers = {defined[name] for name in re.findall(r"%\w+", op[2]) if name in defined}
            ancestors[number] = producers.union(*(ancestors[each] for each in producers))
            if op[1]:
                defined[op[1]] = number
    return ancestors


def location_of(lines: list[str], number: int) -> str:
    """The location of the op that starts on a line. An op with regions has it where they end."""
    line = lines[number - 1]
    if line.endswith("({"):
        end = line[: len(line) - len(line.lstrip())] + "})"
        line = next(each for each in lines[number:] if each.startswith(end))
    return line[line.rindex(" loc("):]


def trace(server: Server, text: bytes, pipeline: str) -> Any:
    run_id = server.json("opt", *SHOWN, f"--pass-pipeline={pipeline}", stdin=text)["runId"]
    return json.loads(server.canon("trace", "export", run_id, check=True).stdout)


def output_ops(run: Any) -> list[Any]:
    ops = [each for each in run["ops"] if "output" in each["op"]]
    return sorted(ops, key=lambda each: int(each["op"]["output"]["line"]))


def check_origins(server: Server, text: bytes, pipeline: str) -> Tally | None:
    """Returns None if mlir-opt cannot lower the module, or does so in several ways."""
    # This gives each op a line of its own, which is then its location.
    generic = mlir_opt("--allow-unregistered-dialect", "--mlir-print-op-generic", stdin=text).stdout
    expected = mlir_opt(*SHOWN, f"--pass-pipeline={pipeline}", stdin=generic)
    if not generic or expected.returncode != 0:
        return None
    run = trace(server, generic, pipeline)
    if run["output"] != expected.stdout.decode():
        if mlir_opt_varies(*SHOWN, f"--pass-pipeline={pipeline}", stdin=generic):
            return None
        raise ValueError("the output is not mlir-opt's")
    stripped = trace(server, mlir_opt(*SHOWN, "--strip-debuginfo", stdin=generic).stdout, pipeline)

    inputs = {entry["op"]["id"]: entry["op"]["input"] for entry in run["ops"] if "input" in entry["op"]}
    places = {(at["line"], at["column"]) for at in inputs.values()}
    ancestors = find_ancestors(generic.decode())
    lines = run["output"].split("\n")
    # one-shot-bufferize takes functions in an order that varies, and the first to need a constant builds its global.
    varying = "llvm.mlir.global" if generic.count(b'"func.func"') > 1 else None
    with_locations, without = ([each["origins"] for each in output_ops(it) if each["op"]["name"] != varying]
                               for it in (run, stripped))
    tally = Tally(unstable=sum(one != other for one, other in zip_longest(with_locations, without)))
    for entry in output_ops(run):
        origins = {inputs[each]["line"] for each in entry["origins"]}
        named = re.findall(r'"<stdin>":(\d+):(\d+)', location_of(lines, entry["op"]["output"]["line"]))
        located = {int(line) for line, column in named if (int(line), int(column)) in places}
        tally.ops += 1
        tally.unknown += entry["originUnknown"]
        if located:
            tally.located += 1
            tally.missing += not located <= origins and len(origins) < MAX_LISTED
            tally.downstream += any(located <= ancestors[each] for each in origins - located)
    return tally
