"""What `canon opt` records, and what `canon trace` says about it."""

import base64
import json

import pytest

from tests.support.modules import ADD_ZERO, add_chain, equal_constants
from tests.support.programs import EXAMPLES, mlir_opt, running_server

LOCATIONS = EXAMPLES / "locations.mlir"
AGGRESSIVE = "--canonicalize=region-simplify=aggressive"

MODEL = b"""#relu = loc(callsite("relu"("lib/nn.py":4:2) at "src/model.py":12:8))
func.func @f(%x: i32) -> i32 {
  %two = arith.constant 2 : i32 loc("src/model.py":11:1)
  %a = arith.addi %x,
                  %two : i32 loc(#relu)
  %b = arith.addi %a, %two : i32 loc("src/model.py":13:8)
  %unused = arith.muli %x, %x : i32 loc("src/model.py":14:8)
  return %b : i32 loc("src/model.py":15:1)
}
"""


def opt(server, *flags, stdin=b""):
    return server.json("opt", *(flags or ["--canonicalize"]), stdin=stdin)


def names(origins):
    return [origin["op"]["locations"][0]["name"] for origin in origins]


def input_lines(origins):
    return [origin["op"]["input"]["line"] for origin in origins]


def test_a_response_carries_the_fusions(server):
    response = opt(server, AGGRESSIVE, LOCATIONS)
    output = base64.b64decode(response["output"]).decode().split("\n")
    fusions = response["trace"]["fusions"]
    assert [names(fusion["origins"]) for fusion in fusions] == [
        ["first", "second"],
        ["mul", "lhs", "rhs"],
        ["six", "three", "add"],
        ["nested"],
        ["outer", "k2", "k3", "inner"],
        ["outer", "k2", "k3", "inner"],
        ["outer", "inner"],
        ["left", "right"],
        ["", ""],
    ]
    assert [fusion["lostLocation"] for fusion in fusions[:4]] == [True, False, True, True]
    assert "arith.constant 9" in output[fusions[0]["op"]["output"]["line"] - 1]
    assert {key: fusions[0]["origins"][1][key] for key in ("step", "kind", "reason")} == {
        "step": 1, "kind": "STEP_KIND_CONSTANT_MERGE", "reason": "REASON_MERGED"
    }
    assert response["trace"]["steps"] == []
    assert server.json("trace", "fusions", response["runId"])["fusions"] == fusions


def test_without_a_trace_there_is_no_run(server):
    last = opt(server, stdin=ADD_ZERO)
    untraced = opt(server, "--canonicalize", "--no-trace", stdin=ADD_ZERO)
    assert (untraced["runId"], untraced["output"]) == ("", last["output"]) and "trace" not in untraced
    assert server.json("trace", "list", "--limit=1")["runs"][0]["runId"] == last["runId"]


def test_inline_steps_are_those_that_are_stored(server):
    response = opt(server, AGGRESSIVE, LOCATIONS, "--show-steps=diff", "--show-steps=ir")
    steps = response["trace"]["steps"]
    assert steps == server.json("trace", "show", response["runId"], "--diff", "--ir")["steps"]
    assert [step["irBefore"] for step in steps[1:]] == [step["irAfter"] for step in steps[:-1]]
    assert (steps[-1]["irAfter"] + "\n").encode() == base64.b64decode(response["output"])


def test_a_profile_counts_attempts_and_successes(server):
    profile = opt(server, "--canonicalize", "--profile-patterns", stdin=add_chain(5))["trace"]["profile"]
    [entry] = [each for each in profile if each["pattern"] == "AddIAddConstant"]
    assert int(entry["attempts"]) > int(entry["successes"]) == 4
    assert float(entry["time"].rstrip("s")) > 0


def test_a_reply_that_is_cut_says_so_and_the_rest_follows(server):
    text = b"".join(equal_constants(2).replace(b"@f", b"@f%d" % i).split(b"\n", 1)[1] for i in range(9000))
    text = b"func.func private @use(i32)\n" + text
    response = opt(server, "--canonicalize", "--show-steps", stdin=text)
    trace = response["trace"]
    assert trace["nextFusionsPageToken"] and len(trace["fusions"]) < 9000
    assert trace["nextStepsPageToken"] and len(trace["steps"]) < 9000
    shown = server.canon("opt", "--canonicalize", "--show-fusions", "--show-steps", stdin=text).stderr
    assert (shown.count(b"stands for\n"), shown.count(b": constant-merge on")) == (9000, 9000)


@pytest.mark.parametrize(
    "flags, expected",
    [
        (["--pattern=AddIAddConstant"], ["AddIAddConstant"]),
        (["--pattern=(anonymous namespace)::AddIAddConstant"], ["AddIAddConstant"]),
        (["--pattern=canonicalize"], ["canonicalize@cf.br"]),
        (["--pattern=fold:arith.muli"], ["arith.muli"]),
        (["--kind=fold"], ["arith.muli", "arith.addi"]),
        (["--op=tensor.collapse_shape", "--kind=dead-op"], ["tensor.collapse_shape"]),
        (["--location=mul", "--kind=fold"], ["arith.muli"]),
        (["--location=locations.mlir:11", "--kind=fold"], ["arith.muli"]),
        (["--location=right"], ["builtin.module"]),
        (["--step=1"], ["arith.constant"]),
    ],
)
def test_show_filters_steps(server, flags, expected):
    run = opt(server, AGGRESSIVE, LOCATIONS)["runId"]
    steps = server.json("trace", "show", run, *flags)["steps"]
    assert [step["pattern"] or step["root"]["name"] for step in steps] == expected


@pytest.mark.parametrize("target", ["4", "model.py:13", "src/model.py:12:8", "nn.py:4", "relu"])
def test_why_takes_a_line_or_a_source_location(server, target):
    opt(server, stdin=MODEL)
    ancestry = server.json("trace", "why", "last", target)["ancestries"][-1]
    assert ancestry["op"]["output"]["text"] == "%0 = arith.addi %arg0, %c4_i32 : i32"
    assert input_lines(ancestry["origins"]) == [6, 3, 4]
    assert [step["pattern"] for step in ancestry["steps"]] == ["AddIAddConstant"]


@pytest.mark.parametrize(
    "target, line, fate, descendants",
    [
        ("4", 4, "ABSORBED", [3, 4]),
        ("5", 4, "ABSORBED", [3, 4]),
        ("model.py:12", 4, "ABSORBED", [3, 4]),
        ("7", 7, "DEAD", []),
        ("model.py:15", 8, "KEPT", [5]),
    ],
)
def test_fate_takes_a_line_or_a_source_location(server, target, line, fate, descendants):
    opt(server, stdin=MODEL.replace(b"\n", b"\r\n"))
    [descent] = server.json("trace", "fate", "last", target)["descents"]
    assert (descent["op"]["input"]["line"], descent["fate"]) == (line, "OP_FATE_" + fate)
    assert [op["output"]["line"] for op in descent["descendants"]] == descendants


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["why", "last", "99"], b"the output has no line 99"),
        (["fate", "last", "1"], b"no op up to line 1"),
        (["fate", "last", "odel.py:12"], b"no op of the input is at 'odel.py:12'"),
        (["why", "last", "model.py:14"], b"nothing in the output stands for"),
        (["show", "0123"], b"there is no run '0123'"),
        (["list", "--since=yesterday"], b"--since takes a time"),
        (["list", "--label=build"], b"KEY=VALUE"),
        (["show", "last", "--kind=magic"], b"--kind"),
    ],
)
def test_a_question_without_an_answer_is_an_error(server, arguments, message):
    opt(server, stdin=MODEL)
    result = server.canon("trace", *arguments)
    assert result.returncode == 1 and message in result.stderr


def test_lines_are_right_in_a_split_input_and_after_a_raw_newline(server):
    raw = b'"my.op"() {a = #my.a<\n\n>} : () -> ()\n'
    text = raw + b"// -----\noops\n// -----\n" + raw + MODEL
    opt(server, "--canonicalize", "--split-input-file", "--allow-unregistered-dialect", stdin=text)
    [descent] = server.json("trace", "fate", "last", "model.py:15")["descents"]
    assert descent["op"]["input"]["line"] == 17
    assert descent["op"]["output"]["text"] == "return %0 : i32"


def test_bytecode_is_traced_as_text(server):
    bytecode = mlir_opt("--emit-bytecode", stdin=MODEL).stdout
    result = server.canon("opt", "--canonicalize", "--emit-bytecode", stdin=bytecode)
    assert result.stdout == mlir_opt("--canonicalize", "--emit-bytecode", stdin=bytecode).stdout
    [descent] = server.json("trace", "fate", "last", "relu")["descents"]
    assert descent["op"]["input"]["text"] == "%0 = arith.addi %arg0, %c2_i32 : i32"
    assert descent["descendants"][1]["output"]["text"] == "%0 = arith.addi %arg0, %c4_i32 : i32"
    assert "arith.addi" in server.json("trace", "show", "last", "--diff")["steps"][0]["diff"]


def test_why_lists_every_origin_of_a_long_merge(server):
    opt(server, stdin=equal_constants(12000))
    [ancestry] = server.json("trace", "why", "last", "4")["ancestries"]
    assert input_lines(ancestry["origins"]) == list(range(3, 24003, 2))
    assert [step["number"] for step in ancestry["steps"]] == list(range(1, 12000))


def test_list_and_stats_filter_runs():
    with running_server() as server:
        good = opt(server, "--canonicalize", "--label=build=7", "--label", "target=//a:b=c", LOCATIONS)["runId"]
        chain = opt(server, "--canonicalize", "--label=build=8", stdin=add_chain(5))["runId"]
        bad = opt(server, stdin=b"oops")["runId"]

        def listed(*flags):
            return [run["runId"] for run in server.json("trace", "list", *flags)["runs"]]

        assert listed() == listed("--since=1h", "--until=2999-01-01") == [bad, chain, good]
        assert listed("--until=1h") == listed("--since=2999-01-01T00:00:00Z") == []
        assert listed("--limit=2") == [bad, chain]
        assert listed("--label=target=//a:b=c") == listed("--file=locations.mlir") == [good]
        assert listed("--outcome=parse-failed") == [bad]
        assert listed("--pattern=AddIAddConstant") == [chain, good]
        assert b"build=7 target=//a:b=c" in server.canon("trace", "list").stdout
        assert b"the run failed" in server.canon("trace", "why", bad, "1").stderr
        assert server.canon("trace", "show", good, "--step=99").stdout.endswith(b"no step matches\n")
        assert b"custom op 'oops' is unknown" in server.canon("trace", "show", bad).stdout

        assert server.canon("trace", "stats").stdout.split(b"\n")[1].split() == [b"AddIAddConstant", b"5", b"2"]
        assert server.json("trace", "stats", "--label=build=8")["patterns"] == [
            {"pattern": "AddIAddConstant", "steps": "4", "runs": "1"}
        ]


def test_diff_finds_where_runs_part_ways(server):
    first, same = (opt(server, "--canonicalize", LOCATIONS)["runId"] for _ in range(2))
    other = opt(server, "--canonicalize=disable-patterns=AddIAddConstant", LOCATIONS)["runId"]
    assert b"both take the same steps" in server.canon("trace", "diff", first, same).stdout

    diff = server.json("trace", "diff", first, other)
    assert (diff["sameInput"], diff["sameOutput"]) == (True, False)
    assert diff["first"]["nextStep"]["pattern"] == "AddIAddConstant"
    assert diff["first"]["nextStep"]["number"] == diff["commonSteps"] + 1
    assert server.canon("trace", "diff", first, other).stdout.split()[-3:] == [b"AddIAddConstant", b"1", b"0"]


def test_exports_json_and_trace_events(server, folder):
    response = opt(server, "--canonicalize", LOCATIONS)
    whole = json.loads(server.canon("trace", "export", "last").stdout)
    assert (whole["input"], whole["fusions"]) == (LOCATIONS.read_text(), response["trace"]["fusions"])
    assert len(whole["steps"]) == int(response["summary"]["steps"])

    server.canon("trace", "export", "last", "--format=perfetto", "-o", folder / "events.json")
    events = json.loads((folder / "events.json").read_text())["traceEvents"]
    steps = [event for event in events if "step" in event.get("args", {})]
    assert [event["args"]["step"] for event in steps] == [step["number"] for step in whole["steps"]]
    assert {event["ph"] for event in steps} == {"X"} and "AddIAddConstant" in {event["name"] for event in steps}
    for earlier, later in zip(steps, steps[1:]):
        assert earlier["ts"] + earlier["dur"] == pytest.approx(later["ts"])


def test_reports_send_no_control_characters_to_the_terminal(server):
    text = MODEL.replace(b'"relu"', b'"\\1B[2J\\FF"')
    shown = server.canon("opt", "--canonicalize", "--show-fusions", "--label=a=\x1b[2J", stdin=text).stderr
    for command in (["show", "last"], ["why", "last", "4"], ["list"]):
        shown += server.canon("trace", *command).stdout
    assert shown.count(b"?[2J") >= 4 and b"\x1b" not in shown
