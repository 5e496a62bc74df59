import os

import pytest

from tests.support.modules import ADD_ZERO
from tests.support.programs import EXAMPLES, run

LOCATIONS = EXAMPLES / "locations.mlir"


def remedy(result):
    return result.stdout.split(b"to disable it: ")[1].split()[0]


def test_names_the_pattern_that_miscompiles_the_documented_example(server, folder):
    example, test = EXAMPLES / "miscompiled.mlir", EXAMPLES / "prints-right.sh"
    result = server.canon("bisect", example, "--test", test)
    assert result.returncode == 0
    assert b"pattern WhileMoveIfDown on scf.while" in result.stdout
    assert b"+ scf.condition(%go) %sentinel, %sentinel" in result.stdout

    server.canon("opt", example, remedy(result), "-o", folder / "mended.mlir")
    assert run(test, folder / "mended.mlir").returncode == 0


@pytest.mark.parametrize(
    "test, flag",
    [
        ("grep -q arith.muli", b"disable-patterns=fold:arith.muli"),
        ("grep -q arith.muli {}", b"disable-patterns=fold:arith.muli"),
        ('grep -q arith.muli "$1"', b"disable-patterns=fold:arith.muli"),
        ("! grep -q 'constant 5'", b"disable-patterns=AddIAddConstant"),
        ("test $(grep -c 'constant 9') = 2", b"cse-constants=false"),
    ],
)
def test_the_flag_it_prints_makes_the_test_pass(server, folder, test, flag):
    if test.startswith("!"):
        test += " < {}"
    awkward = folder / "a b;$x"
    awkward.mkdir()
    result = server.canon("bisect", LOCATIONS, "--test", test, env={**os.environ, "TMPDIR": str(awkward)})
    assert remedy(result) == b"--canonicalize=" + flag
    assert b"passes after the last step" in server.canon("bisect", LOCATIONS, remedy(result), "--test", test).stderr
    assert not list(awkward.iterdir())


@pytest.mark.parametrize(
    "text, test, message",
    [
        (ADD_ZERO, "echo why; false", b"fails before any step, so none is to blame\nwhy"),
        (ADD_ZERO, "true", b"passes after the last step"),
        (ADD_ZERO, "no-such-program", b"cannot run the test"),
        (b"oops", "true", b"<stdin>:1:1: error: custom op"),
    ],
)
def test_says_why_no_step_is_to_blame(server, text, test, message):
    result = server.canon("bisect", "--test", test, stdin=text)
    assert (result.returncode, result.stdout) == (1, b"") and message in result.stderr
