"""Seeds wrong PDL patterns across the dialects, and counts how many --check-rewrites catches."""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from tests.semantics.programs import agree, execute, function, interpret, program, random_call
from tests.semantics.snippets import Snippet, all_snippets
from tests.support.programs import Server, mlir_opt, running_server, scratch_folder

# This is an op without regions or successors, in the generic form.
OP = re.compile(
    r'^ *(?:%\S+ = )?"(?P<name>[\w.]+)"\((?P<operands>%[^)]*)\)(?: <\{(?P<properties>.*)\}>)?'
    r"(?P<end>) : \((?P<types>.*)\) -> (?P<results>.*)$",
    re.MULTILINE,
)
CALLS = 24


@dataclass(frozen=True)
class Mutant:
    snippet: Snippet
    dialect: str
    function: str  # The op to rewrite has the attribute "mutate".
    pattern: str


def split_list(text: str) -> list[str]:
    items, depth = [""], 0
    for piece in re.split(r"(->|>=|[][<>(){},])", text):
        depth += (piece in tuple("[<({")) - (piece in tuple("]>)}"))
        if piece == "," and depth == 0:
            items.append("")
        else:
            items[-1] += piece
    return [item.strip() for item in items if item.strip()]


def pattern(op: re.Match[str], replacement: str) -> str:
    count = len(split_list(op["operands"]))
    declared = "".join(f"%x{number} = operand\n" for number in range(count))
    return (
        f"pdl.pattern @Mutant : benefit(9) {{\n{declared}%mark = attribute\n%types = types\n"
        f'%op = operation "{op["name"]}"({values(list(range(count)))}) {{"mutate" = %mark}} '
        '-> (%types : !pdl.range<type>)\n'
        f"rewrite %op {{\n{replacement}\n}}\n}}\n"
    )


def values(order: list[int]) -> str:
    return ", ".join(f"%x{number}" for number in order) + " : " + ", ".join(["!pdl.value"] * len(order))


def rebuilt(name: str, order: list[int], properties: list[str]) -> str:
    pairs = [each.partition(" = ") for each in properties]
    declared = "".join(f"%p{number} = attribute = {value or 'unit'}\n" for number, (_, _, value) in enumerate(pairs))
    named = ", ".join(f'"{key}" = %p{number}' for number, (key, _, _) in enumerate(pairs))
    return (
        f'{declared}%new = operation "{name}"({values(order)}) {"{" + named + "}" if named else ""} '
        "-> (%types : !pdl.range<type>)\nreplace %op with %new"
    )


def replacements(op: re.Match[str], siblings: list[str]) -> Iterator[str]:
    """An operand for the result, two operands swapped, a number that is off by one, and another op."""
    types, properties = split_list(op["types"]), split_list(op["properties"] or "")
    order = list(range(len(types)))
    for first, kind in enumerate(types):
        if kind == op["results"]:
            yield f"replace %op with (%x{first} : !pdl.value)"
        if kind in types[first + 1:]:
            second = types.index(kind, first + 1)
            yield rebuilt(op["name"], [{first: second, second: first}.get(each, each) for each in order], properties)
    for place, each in enumerate(properties):
        for number in re.finditer(r"(?<![\w-])\d\b", each) if "Segment" not in each and "overflow" not in each else ():
            changed = each[:number.start()] + str(abs(int(number[0]) - 1)) + each[number.end():]
            yield rebuilt(op["name"], order, [*properties[:place], changed, *properties[place + 1:]])
    yield from (rebuilt(name, order, []) for name in siblings)


def all_mutants(dice: random.Random) -> list[Mutant]:
    snippets = all_snippets()
    joined = "// -----\n".join(function(snippet, "f") for snippet in snippets)
    generic = mlir_opt(
        "--split-input-file", "--mlir-print-op-generic", "--mlir-print-local-scope", stdin=joined.encode()
    )
    found = [
        (snippet, text, op)
        for snippet, text in zip(snippets, generic.stdout.decode().split("// -----\n"), strict=True)
        for op in OP.finditer(text)
        if op["name"] in snippet.body
    ]

    def signature(op: re.Match[str]) -> tuple[str, str, str]:
        return op["name"].split(".")[0], op["types"], op["results"]

    mutants = []
    for snippet, text, op in found:
        siblings = sorted({other["name"] for _, _, other in found if signature(other) == signature(op)} - {op["name"]})
        marked = text[:op.start("end")] + " {mutate}" + text[op.start("end"):]
        for replacement in replacements(op, dice.sample(siblings, min(1, len(siblings)))):
            mutants.append(Mutant(snippet, signature(op)[0], marked, pattern(op, replacement)))
    return mutants


def body_of(module: bytes) -> str:
    return "\n".join(module.decode().strip().splitlines()[1:-1]) + "\n"


def try_mutant(server: Server, mutant: Mutant) -> tuple[bool, bool] | None:
    """Returns whether mlir-runner shows it to be wrong and whether it is refuted, or None if it is no valid rewrite."""
    with scratch_folder() as folder:
        (folder / "mutant.pdl").write_text(mutant.pattern)
        result = server.canon(
            "opt",
            "--canonicalize=enable-patterns=Mutant fold=false",
            "--check-rewrites",
            "--strict",
            "--mlir-print-local-scope",
            f"--pdl-patterns={folder}/mutant.pdl",
            stdin=mutant.function.encode(),
        )
    if result.returncode != 0 or b"mutate" in result.stdout:
        return None
    dice = random.Random(0)
    original = function(mutant.snippet, "f")
    calls = [random_call(mutant.snippet, "f", dice) for _ in range(CALLS)]
    defined = [
        (call, words) for call, words in zip(calls, interpret(program(original, calls))) if words != ["undefined"]
    ]
    try:
        executed = execute(program(body_of(result.stdout), [call for call, _ in defined]), timeout=5)
    except RuntimeError:
        return None
    expected = [word for _, words in defined for word in words]
    is_wrong = executed is None or not all(agree(mutant.snippet, *pair) for pair in zip(expected, executed))
    return is_wrong, b"miscompile" in result.stderr


def main() -> None:
    parser = argparse.ArgumentParser(prog="tests/semantics/mutants", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--each", type=int, default=40, help="the most mutants of one dialect")
    options = parser.parse_args()
    dice = random.Random(options.seed)
    mutants = all_mutants(dice)
    dice.shuffle(mutants)
    wrong: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    with running_server() as server, ThreadPoolExecutor(2) as pool:
        for dialect in sorted({mutant.dialect for mutant in mutants}):
            chosen = [mutant for mutant in mutants if mutant.dialect == dialect][:options.each]
            for mutant, result in zip(chosen, pool.map(lambda each: try_mutant(server, each), chosen)):
                if result is not None and result[0] != result[1]:
                    print(
                        "missed:" if result[0] else "refuted, though the runner saw no difference:",
                        mutant.snippet.body,
                        mutant.pattern,
                        sep="\n",
                    )
                wrong[dialect] += result is not None and result[0]
                caught[dialect] += result == (True, True)
            print(f"{dialect}: {caught[dialect]} of {wrong[dialect]} wrong patterns caught", flush=True)
    print(f"in all: {caught.total()} of {wrong.total()}")


if __name__ == "__main__":
    main()
