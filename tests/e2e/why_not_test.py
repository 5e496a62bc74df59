"""`canon trace why-not`."""

import pytest

from tests.support.modules import CALLED_LOOP, UNRANKED_SUB

CHAIN = b"""func.func @f(%x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.addi %x, %zero : i32
  %sum = arith.addi %same, %y : i32
  return %sum : i32
}
"""
CONSTANT_SUM = b"""func.func @four() -> i32 {
  %two = arith.constant 2 : i32
  %four = arith.addi %two, %two : i32
  return %four : i32
}
"""


def attempts(server, line, *flags):
    return server.json("trace", "why-not", "last", str(line), *flags)["attempts"]


@pytest.mark.parametrize("flags, in_pass", [(["--canonicalize"], ""), (["--inline"], "inline/canonicalize")])
def test_lists_what_was_tried_with_each_patterns_reason(server, flags, in_pass):
    server.canon("opt", *flags, stdin=CHAIN, check=True)
    tried = {each["pattern"]: each for each in attempts(server, 4)}
    assert {(each["result"], each["pass"]) for each in tried.values()} == {("ATTEMPT_RESULT_DECLINED", in_pass)}
    assert int(tried["fold:arith.addi"]["count"]) > 0 and "operand" in tried["AddIAddConstant"]["reason"]
    assert tried["AddIAddConstant"]["reason"].encode() in server.canon("trace", "why-not", "last", "4").stdout

    assert [(each["pattern"], each["result"], each["step"]) for each in attempts(server, 3)] == [
        ("fold:arith.addi", "ATTEMPT_RESULT_APPLIED", 1), ("", "ATTEMPT_RESULT_OP_GONE", 1)
    ]


@pytest.mark.parametrize(
    "flags, text, line, pattern, result, said",
    [
        (["--canonicalize=disable-patterns=AddIAddConstant"], CHAIN, 4, "AddIAddConstant", "FILTERED_OUT", b"filter"),
        (["--inline", "--disable-patterns=fold:arith.addi"], CHAIN, 3, "fold:arith.addi", "FILTERED_OUT", b"filter"),
        (["--canonicalize"], CHAIN, 4, "MulIMulIConstant", "OTHER_ROOT", b"another root, arith.muli"),
        (["--canonicalize"], CHAIN, 4, "fold:arith.muli", "OTHER_ROOT", b"another root, arith.muli"),
        (["--canonicalize"], CHAIN, 4, "RemoveStaticCondition", "DIALECT_NOT_LOADED", b"not loaded (scf)"),
        (["--canonicalize"], CHAIN, 3, "AddIAddConstant", "OP_GONE", b"already gone, after step 1"),
        (["--canonicalize"], CHAIN, 2, "fold:arith.constant", "OP_GONE", b"already gone, after step 2"),
        (["--cse"], CHAIN, 4, "AddIAddConstant", "NOT_IN_ANY_PASS", b"it is a pattern of canonicalize"),
        (["--canonicalize"], CHAIN, 4, "Nope", "NOT_IN_ANY_PASS", b"no pass that ran on the op"),
        (["--lower-affine"], CALLED_LOOP, 7, "fold:func.call", "DECLINED", b"in the pass lower-affine"),
        (["--arith-expand"], CHAIN, 4, "fold:arith.addi", "NOT_REACHED", b"did not offer"),
        (["--convert-to-llvm", "--stop-after-step=1"], CHAIN, 4, "fold:arith.addi", "NOT_REACHED", b"run stopped"),
        (["--inline"], CALLED_LOOP, 2, "fold:arith.addf", "DECLINED", b"declined"),
        (["--sccp"], CONSTANT_SUM, 3, "fold:arith.addi", "EVALUATED", b"succeeded"),
        (["--inline"], UNRANKED_SUB, 3, "SubISubILHSRHSLHS", "LEFT_OUT", b"left out by a recovery"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_says_what_kept_one_pattern_from_an_op(server, flags, text, line, pattern, result, said):
    server.canon("opt", *flags, stdin=text, check=True)
    [attempt] = attempts(server, line, f"--pattern={pattern}")
    assert (attempt["result"], attempt["op"]["input"]["line"]) == (f"ATTEMPT_RESULT_{result}", line)
    assert said in server.canon("trace", "why-not", "last", str(line), f"--pattern={pattern}").stdout


def test_answers_for_one_module_of_a_split_input_and_refuses_a_missing_line(server):
    server.canon("opt", "--cse", "--canonicalize", "--split-input-file", stdin=CHAIN + b"// -----\n" + CHAIN)
    assert [each["result"] for each in attempts(server, 10, "--pattern=fold:arith.addi")] == ["ATTEMPT_RESULT_APPLIED"]
    assert b"the input has no line 99" in server.canon("trace", "why-not", "last", "99").stderr
