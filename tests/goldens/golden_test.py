import pytest

from tests.goldens.transcript import CASES, cases, commands, results, transcript
from tests.support.programs import mlir_opt

each_case = pytest.mark.parametrize("case", cases(), ids=lambda case: case.stem)


@each_case
def test_matches_its_expectation(server, case):
    texts = results(server, case)
    assert transcript(case, texts) == case.with_suffix(".out").read_text()
    assert texts and len(set(texts)) == len(texts), "a command that changes nothing tests nothing"


@each_case
def test_matches_mlir_opt(server, case):
    shared = [command.arguments(case) for command in commands(case) if command.like_mlir_opt]
    assert shared, "every case has at least one RUN line to stand on"
    for arguments in shared:
        for form in ([], ["--emit-bytecode"]):
            ours = server.canon("opt", *arguments, *form, cwd=CASES)
            theirs = mlir_opt(*arguments, *form, cwd=CASES)
            assert (ours.returncode, ours.stdout) == (theirs.returncode, theirs.stdout), arguments
