"""Questions across the runs of whole builds."""

import pytest

from tests.support.modules import ADD_ZERO, add_chain, equal_constants
from tests.support.programs import EXAMPLES, FAULTY_CANOND, running_server

BRANCH = b"""func.func @f(%x: i32, %y: i32) -> i32 {
  %true = arith.constant true
  %r = scf.if %true -> i32 { scf.yield %x : i32 } else { scf.yield %y : i32 }
  return %r : i32
}"""
SOURCES = {"chain.mlir": add_chain(3), "long.mlir": add_chain(9), "zero.mlir": ADD_ZERO, "branch.mlir": BRANCH}
WITHOUT = "--canonicalize=disable-patterns=AddIAddConstant"


@pytest.fixture
def own():
    with running_server("--workers=1") as server:
        yield server


def batch(server, folder, label, *flags, sources=SOURCES):
    folder.mkdir(exist_ok=True)
    for name, text in sources.items():
        (folder / name).write_bytes(text)
    names = [folder / name for name in sources]
    return server.json("batch", f"--label=build={label}", f"--out-dir={folder}/out", *flags, *names)


def compare(server, base="old", new="new"):
    return server.json("trace", "compare", f"--base=build={base}", f"--new=build={new}")


def differences(comparison):
    return [(each["file"].rpartition("/")[2], each["difference"].removeprefix("DIFFERENCE_"), each["pattern"])
            for each in comparison["files"]]


def steps(server, *flags):
    return {each["pattern"]: int(each["steps"]) for each in server.json("trace", "stats", *flags)["patterns"]}


@pytest.mark.parametrize("usual, without", [
    ("--canonicalize", WITHOUT),
    ("-p=builtin.module(cse,canonicalize)", "-p=builtin.module(cse,canonicalize{disable-patterns=AddIAddConstant})"),
])
def test_compare_names_the_files_and_the_pattern_whichever_build_lacks_it(own, folder, usual, without):
    batch(own, folder, "old", usual)
    batch(own, folder, "new", without)
    expected = [("chain.mlir", "STEP", "AddIAddConstant"), ("long.mlir", "STEP", "AddIAddConstant")]
    forward = compare(own)
    assert differences(forward) == differences(compare(own, "new", "old")) == expected
    assert forward["commonFiles"] == "4"
    assert forward["files"][0]["base"]["nextStep"]["root"]["input"]["line"] == 4
    assert [(each["pattern"], each["baseSteps"], each["newSteps"]) for each in forward["patterns"]] == [
        ("AddIAddConstant", "10", "0")]
    text = own.canon("trace", "compare", "--base=build=old", "--new=build=new", check=True).stdout.decode()
    assert text.startswith("of 4 files in both builds, 2 have another output\n\nAddIAddConstant: the first difference")
    assert "zero.mlir" not in text


@pytest.mark.parametrize("flags, cause", [(["--canonicalize=cse-constants=false"], "constant-merge"),
                                          (["--cse", "--canonicalize"], "cse")])
def test_compare_blames_a_step_that_is_no_pattern_whichever_build_lacks_it(own, folder, flags, cause):
    text = equal_constants(2).replace(b"  return", b"""  %x = func.call @get() : () -> i32
        %dead = arith.subi %x, %x : i32
        %a = arith.muli %x, %x : i32
        %b = arith.muli %x, %x : i32
        func.call @use(%a) : (i32) -> ()
        func.call @use(%b) : (i32) -> ()
        return""") + b"func.func private @get() -> i32"
    batch(own, folder, "old", sources={"a.mlir": text})
    batch(own, folder, "new", *flags, sources={"a.mlir": text})
    assert differences(compare(own)) == differences(compare(own, "new", "old")) == [("a.mlir", "STEP", cause)]


def test_compare_tells_other_kinds_of_difference_apart(own, folder):
    batch(own, folder, "old", sources={**SOURCES, "gone.mlir": add_chain(5)})
    edited = {**SOURCES, "chain.mlir": add_chain(4), "zero.mlir": b"oops", "long.mlir": b"// A note.\n" + add_chain(9)}
    batch(own, folder, "new", sources={**edited, "added.mlir": add_chain(6)})
    comparison = compare(own)
    assert differences(comparison) == [("added.mlir", "ONLY_IN_NEW", ""), ("chain.mlir", "INPUT", ""),
                                       ("gone.mlir", "ONLY_IN_BASE", ""), ("zero.mlir", "INPUT", "")]
    assert comparison["files"][3]["new"]["outcome"] == "OUTCOME_PARSE_FAILED"

    batch(own, folder, "generic", "--canonicalize", "--mlir-print-op-generic", sources={"gone.mlir": add_chain(5)})
    assert ("gone.mlir", "RESULT", "") in differences(compare(own, new="generic"))


def test_compare_pairs_the_files_of_two_checkouts_and_those_without_a_name(own, folder):
    batch(own, folder / "here", "old")
    batch(own, folder / "there", "new", sources={**SOURCES, "chain.mlir": add_chain(4)})
    assert differences(compare(own)) == [("chain.mlir", "INPUT", "")]

    for label, flag, texts in ("a", "--canonicalize", [add_chain(3), BRANCH]), ("b", WITHOUT, [BRANCH, add_chain(3)]):
        for text in texts:
            own.canon("opt", flag, f"--label=build={label}", stdin=text, check=True)
    assert differences(compare(own, "a", "b")) == [("<stdin>", "STEP", "AddIAddConstant")]


def test_compare_refuses_a_build_that_is_not_there(own, folder):
    batch(own, folder, "old")
    for flag, message in ("--new=build=typo", b"no stored run is in the new build"), ("--new=x", b"--new takes KEY="):
        result = own.canon("trace", "compare", "--base=build=old", flag)
        assert (result.returncode, message in result.stderr) == (1, True)


def test_a_batch_adds_up_its_profiles_and_compare_has_their_times(own, folder):
    flags = ("--canonicalize", "--cse", "--profile-patterns")
    summary = batch(own, folder, "old", *flags)
    assert {each["pass"]: each["runs"] for each in summary["passProfile"]} == {"canonicalize": "4", "cse": "4"}
    assert [each["successes"] for each in summary["profile"] if each["pattern"] == "AddIAddConstant"] == ["10"]
    batch(own, folder, "new", *flags)
    comparison = compare(own)
    assert (comparison["profiledFiles"], comparison["files"]) == ("4", [])
    assert [each["pass"] for each in comparison["passes"]] == ["canonicalize", "cse"]
    text = own.canon("batch", "--check", "--profile-patterns", folder / "chain.mlir").stderr.decode()
    assert "\nAddIAddConstant " in text and "\ncanonicalize  1 " in text


def test_a_batch_that_is_run_again_counts_once(own, folder):
    batch(own, folder, "old")
    once = steps(own, "--label=build=old")
    assert once["AddIAddConstant"] == 10
    batch(own, folder, "old")
    assert steps(own, "--label=build=old") == steps(own) == once
    assert own.json("trace", "coverage")["runs"] == "4"
    assert len(own.json("trace", "list")["runs"]) == 8

    # The newest run counts, even where a filter would have preferred the older.
    batch(own, folder, "old", sources={"long.mlir": b"oops"})
    assert steps(own, "--outcome=ok", "--pattern=AddIAddConstant")["AddIAddConstant"] == 2
    # Another pipeline is another run, and so is each run without labels.
    batch(own, folder, "old", "--cse", "--canonicalize", sources={"chain.mlir": add_chain(3)})
    for _ in range(2):
        own.canon("opt", "--canonicalize", folder / "chain.mlir", check=True)
    assert steps(own)["AddIAddConstant"] == 8


def test_a_file_counts_once_however_its_path_and_pipeline_are_spelled(own, folder):
    batch(own, folder, "old", sources={"chain.mlir": add_chain(3)})
    for path, flag in (("chain.mlir", "--canonicalize"), ("./out/../chain.mlir", "-p=builtin.module( canonicalize )"),
                       (folder / "chain.mlir", "--canonicalize")):
        own.canon("opt", flag, "--label=build=old", path, cwd=folder, check=True)
        assert steps(own) == {"AddIAddConstant": 2}
    # A copy is another file.
    batch(own, folder / "copy", "other", sources={"chain.mlir": add_chain(3)})
    batch(own, folder, "other", sources={"chain.mlir": add_chain(3)})
    assert steps(own, "--label=build=other") == {"AddIAddConstant": 4}
    assert b"no stored run matches" in own.canon("trace", "coverage", "--label=build=typo").stderr


def test_coverage_tells_what_fired_was_only_tried_and_was_never_tried(own, folder):
    batch(own, folder, "old", "--canonicalize", "--convert-arith-to-llvm")
    # This one comes from the cache.
    batch(own, folder, "new", "--canonicalize", "--convert-arith-to-llvm")
    patterns = own.json("trace", "coverage", "--label=build=new")["patterns"]
    found = {(each["pass"], each["dialect"], each["pattern"]):
             (each["coverage"].removeprefix("COVERAGE_"), int(each["steps"]), int(each["triedRuns"]))
             for each in patterns}
    assert found["canonicalize", "arith", "AddIAddConstant"] == ("FIRED", 10, 2)
    assert found["canonicalize", "scf", "ConvertTrivialIfToSelect"] == ("FIRED", 1, 1)
    assert found["canonicalize", "arith", "AddISubConstantRHS"] == ("ONLY_TRIED", 0, 2)
    assert found["canonicalize", "arith", "MulIMulIConstant"] == ("NEVER_TRIED", 0, 0)
    assert {name for owner, _, name in found if owner == "canonicalize"} == {
        each["name"] for each in own.json("patterns")["patterns"]}
    assert found["convert-arith-to-llvm", "arith", "VectorConvertToLLVMPattern@arith.addi"] == ("FIRED", 2, 2)
    assert found["convert-arith-to-llvm", "arith", "VectorConvertToLLVMPattern@arith.muli"] == ("NEVER_TRIED", 0, 0)

    text = own.canon("trace", "coverage", "--dialect=scf", "--pass=canonicalize", check=True).stdout.decode()
    assert "RemoveStaticCondition" in text and "arith" not in text
    assert b"only for canonicalize, convert-arith" in own.canon("trace", "coverage", "--pass=cse").stderr


def test_coverage_knows_the_patterns_of_a_teams_own_dialect():
    with running_server("--workers=1", program=FAULTY_CANOND) as server:
        server.canon("opt", "--canonicalize", stdin=b'"faulty.count"() {n = 2} : () -> ()', check=True)
        patterns = server.json("trace", "coverage", "--dialect=faulty")["patterns"]
    assert [each["steps"] for each in patterns if each["coverage"] == "COVERAGE_FIRED"] == ["2"]
    assert any(each["coverage"] == "COVERAGE_NEVER_TRIED" for each in patterns)


def test_runs_and_steps_are_found_by_the_names_that_disable_patterns_takes(own, folder):
    batch(own, folder, "old")
    own.canon("opt", "--convert-scf-to-cf", stdin=BRANCH, check=True)
    [full_name] = [each["fullName"] for each in own.json("patterns", "AddIAddConstant")["patterns"]]

    def files(pattern):
        runs = own.json("trace", "list", f"--pattern={pattern}")["runs"]
        return sorted(each["inputName"].rpartition("/")[2] for each in runs)

    for name in "AddIAddConstant", "op:arith.addi", "dialect:arith", full_name:
        assert files(name) == ["chain.mlir", "long.mlir"]
    assert files("dialect:scf") == files("op:scf.if") == ["<stdin>", "branch.mlir"]
    assert files("fold:arith.addi") == ["zero.mlir"]
    assert files("IfLowering") == ["<stdin>"]
    assert files("ForLowering") == files("MulIMulIConstant") == files("dialect:tosa") == []
    assert [each["pattern"] for each in own.json("trace", "show", "last", "--pattern=op:scf.if")["steps"]] == [
        "IfLowering"]

    for command in ["list"], ["stats"], ["coverage"], ["show", "last"]:
        for typo, advice in ("AddIAddConstnat", b"AddIAddConstant"), ("op:arith.add", b"op:arith.addi"):
            result = own.canon("trace", *command, f"--pattern={typo}")
            assert (result.returncode, advice in result.stderr) == (1, True)


def test_a_run_is_named_by_the_first_digits_of_its_id(own):
    run = own.json("opt", "--canonicalize", EXAMPLES / "simplify.mlir")["runId"]
    assert own.canon("trace", "fate", run[:6], "%sum").stdout.startswith(f"run {run} ".encode())
    assert b"at least 4 digits" in own.canon("trace", "show", run[:2]).stderr
