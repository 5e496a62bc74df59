"""`canon lsp`, as an editor sees it."""

import json
import re
import signal
from pathlib import Path

import pytest

from tests.support.editor import position_of, running_editor
from tests.support.modules import ADD_ZERO, DYNAMIC_XOR, add_chain, equal_constants
from tests.support.programs import CANON, EXAMPLES, children, has_exited, run, running_server, wait_until

PATH = Path("/project/my model é.mlir")
SIMPLIFY = (EXAMPLES / "simplify.mlir").read_text()
NARROW_LOOP = (EXAMPLES / "narrow_loop.mlir").read_text()
ERROR, WARNING = 1, 2
CONTENT_MODIFIED = -32801

# Its second line has four ops, and characters of 2, 3 and 4 bytes.
CROWDED = """func.func @f(%x: i32) -> i32 {
  %z = arith.constant {a = "ééé€€€😀😀😀😀😀😀"} 0 : i32 %s = arith.addi %x, %z : i32 \
%d = arith.subi %x, %s : i32 return %s : i32
}
"""


@pytest.fixture
def editor(server):
    with running_editor(PATH, f"--server={server.address}") as started:
        yield started
        assert started.quit() == 0


def fate(editor, piece):
    return re.match(r"Fate: \*\*(\w+)\*\*", editor.hover(piece))[1]


def marked(editor, diagnostic, piece):
    """Whether the diagnostic's range is that of the first `piece`."""
    start = position_of(editor.text, piece)
    return diagnostic["range"] == {"start": start, "end": start | {"character": start["character"] + len(piece)}}


def test_a_hover_gives_the_fate_with_its_steps_and_verdicts(editor):
    editor.open(SIMPLIFY)
    assert editor.diagnostics() == []
    hover = editor.hover("arith.addi %a")
    assert "**absorbed**" in hover and "output line 4: %0 = arith.addi %arg0, %c7_i32 : i32" in hover
    assert re.search(r"step 3.*pattern AddIAddConstant on arith.addi at .*:8:12 \[proved\]", hover)
    assert editor.hover("%sum =") == editor.hover("%five : i32") == hover
    assert fate(editor, "return") == "kept"
    assert editor.hover("Canonicalizes") is None and editor.hover("  %true") is None
    editor.replace_all(SIMPLIFY + "#alias = 1")
    assert editor.hover("alias") is None


def test_a_hover_names_the_pass_and_says_what_is_inferred(server):
    with running_editor(PATH, f"--server={server.address}", "--sccp", "--canonicalize") as editor:
        editor.open(SIMPLIFY)
        assert " in canonicalize" in editor.hover("arith.addi %a")
        editor.replace_all(ADD_ZERO.decode().replace("%x, %zero", "%zero, %zero"))
        assert "(inferred)" in editor.hover("arith.addi")


@pytest.mark.parametrize("start, ending", [("", "\n"), ("\ufeff", "\r\n")], ids=["plain", "bom-crlf"])
def test_a_hover_picks_the_op_under_the_cursor(editor, start, ending):
    editor.open(start + CROWDED.replace("\n", ending))
    assert [fate(editor, piece) for piece in ("arith.addi", "arith.subi", "return")] == ["erased", "dead", "kept"]
    assert "\narith.constant " in editor.hover("2 %s =") and "\narith.addi " in editor.hover("%s =")
    editor.edit("%x, %z", "%x, %nothing")
    [error] = editor.diagnostics()
    assert marked(editor, error, "%nothing")


def test_a_byte_order_mark_shifts_nothing(editor):
    editor.open("\ufefffunc.func @f() { oops }")
    [error] = editor.diagnostics()
    assert marked(editor, error, "oops")


def test_a_hover_is_about_the_text_as_edited(editor):
    editor.open(ADD_ZERO.decode())
    assert fate(editor, "arith.addi") == "erased"
    editor.edit("constant 0", "constant 1")
    assert fate(editor, "arith.addi") == "kept"
    editor.replace_all("// One more line.\n" + editor.text.replace("return %sum", "return %x"))
    assert fate(editor, "arith.addi") == "dead"


def test_a_hover_is_bounded_and_keeps_text_as_text(editor):
    editor.open(add_chain(200).decode())
    hover = editor.hover("arith.addi")
    assert re.search(r"and \d+ more steps", hover) and len(hover) < 3000
    editor.replace_all('func.func private @"```[a](b)<img>"()\n')
    _, _, opening, *lines, closing = editor.hover("func.func").splitlines()
    assert (opening, closing) == ("````text", "````") and "```[a](b)<img>" in lines[0]


def test_a_hover_in_an_output_gives_its_origins(editor, server):
    source = SIMPLIFY.replace("%five : i32", '%five : i32 loc("model.py":12:4)').encode()
    output = server.canon("opt", "--canonicalize", stdin=source).stdout
    run_id = server.json("trace", "list")["runs"][0]["runId"]
    # This newer run has the same output, but did not make it.
    server.canon("opt", "--canonicalize", stdin=output)
    for text in (output.decode(), "\ufeff" + output.decode().replace("\n", "\r\n")):
        editor.open(text)
        hover = editor.hover("arith.addi")
        assert hover.startswith("**Origins**") and f"run {run_id} of <stdin>" in hover
        assert re.search(r"arith.addi +model.py:12:4 +replaced in step 3 \(pattern AddIAddConstant\)", hover)
    editor.edit("constant 7", "constant 8")
    assert fate(editor, "arith.addi") == "kept"


def test_many_origins_are_counted(editor, server):
    editor.open(server.canon("opt", "--canonicalize", stdin=equal_constants(50)).stdout.decode())
    assert "and 40 more origins" in editor.hover("arith.constant")


def test_its_own_runs_are_labelled_and_produce_nothing(editor, server):
    source = ADD_ZERO.replace(b"@f", b"@only_in_the_editor")
    editor.open(source.decode())
    editor.diagnostics()
    newest = server.json("trace", "list")["runs"][0]
    assert (newest["inputName"], newest["labels"]) == (str(PATH), {"canon-lsp": "1"})
    editor.replace_all(server.canon("opt", "--canonicalize", "--no-trace", stdin=source).stdout.decode())
    assert fate(editor, "return") == "kept"


def test_by_default_its_runs_stay_off_the_users_server(folder):
    user = {"env": {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder), "CANON_IDLE_TIMEOUT": "60s"}}
    try:
        output = run(CANON, "opt", "--canonicalize", stdin=SIMPLIFY.encode(), check=True, **user).stdout
        with running_editor(PATH, **user) as editor:
            editor.open(SIMPLIFY)
            assert fate(editor, "scf.if") == "absorbed"
            editor.replace_all(output.decode())
            assert editor.hover("arith.addi").startswith("**Origins**")
            local_servers = children(editor.process.pid)
            assert editor.quit() == 0
        wait_until(lambda: all(map(has_exited, local_servers)))
        assert len(json.loads(run(CANON, "trace", "list", "--format=json", **user).stdout)["runs"]) == 1
    finally:
        run(CANON, "stop", **user)


def test_a_parse_error_clears_when_it_is_fixed_or_the_file_is_closed(editor):
    editor.open(ADD_ZERO.decode().replace("addi", "addz"))
    [error] = editor.diagnostics()
    assert error["severity"] == ERROR and "arith.addz" in error["message"] and marked(editor, error, "arith.addz")
    assert editor.hover("return") is None
    editor.edit("addz", "addi")
    assert editor.diagnostics() == []
    editor.edit("addi", "addz")
    assert len(editor.diagnostics()) == 1
    editor.close()
    assert editor.diagnostics() == []


def test_a_file_is_split_at_its_markers(editor):
    editor.open((ADD_ZERO + b"// -----\n" + ADD_ZERO.replace(b"addi", b"muli") + b"// -----\noops\n").decode())
    [error] = editor.diagnostics()
    assert marked(editor, error, "oops") and fate(editor, "arith.muli") == "absorbed"


def test_a_recovery_is_a_warning(editor):
    editor.open(DYNAMIC_XOR.decode())
    [warning] = editor.diagnostics()
    assert warning["severity"] == WARNING and marked(editor, warning, "arith.xori")
    assert warning["message"].startswith("left out the fold of 'arith.xori'")


def test_a_miscompile_comes_with_its_counterexample(editor):
    editor.open(NARROW_LOOP)
    [warning] = editor.diagnostics()
    assert warning["severity"] == WARNING and marked(editor, warning, "scf.for")
    assert re.match(r"miscompile in step 1: .*\nnote: inputs: .*\nnote: before: .*\nnote: after: ", warning["message"])
    assert "[refuted: a miscompile]" in editor.hover("scf.for")


@pytest.mark.parametrize("flag, severities", [("--no-check-rewrites", []), ("--check-rewrites=error", [ERROR])])
def test_the_checker_follows_the_flags(server, flag, severities):
    with running_editor(PATH, f"--server={server.address}", flag) as editor:
        editor.open(NARROW_LOOP)
        assert [each["severity"] for each in editor.diagnostics()] == severities


@pytest.mark.parametrize("location", ['"model.py":1:1', f'"{PATH}":1:1', '"a (name"', "unknown", "#alias"])
@pytest.mark.parametrize("text, op", [
    (DYNAMIC_XOR.decode(), "arith.xori"),
    (NARROW_LOOP, "scf.for"),
    (ADD_ZERO.decode().replace("-> i32", "-> i64"), "return"),
], ids=["recovery", "miscompile", "invalid"])
def test_a_diagnostic_is_at_its_op_whatever_its_location_says(editor, text, op, location):
    located = re.sub(r"(?m)^( .*[^{\n])$", rf"\1 loc({location})", text)
    editor.open('#alias = loc(callsite("f.py":2:1 at "g.py":3:1))\n' + located)
    [diagnostic] = editor.diagnostics()
    assert marked(editor, diagnostic, op)
    assert ("\nat model.py:1:1" in diagnostic["message"]) == ("model.py" in location)


def test_the_trace_places_a_miscompile_that_has_lost_its_location(server):
    with running_editor(PATH, f"--server={server.address}", "--strip-debuginfo", "--canonicalize") as editor:
        editor.open(NARROW_LOOP)
        [warning] = editor.diagnostics()
        assert marked(editor, warning, "scf.for")
        editor.replace_all(DYNAMIC_XOR.decode())
        [warning] = editor.diagnostics()
        assert marked(editor, warning, "") and "place in this file is not known" in warning["message"]


def test_a_server_that_is_away_is_reported_and_may_come_back(folder):
    address = f"unix:{folder}/socket"
    with running_editor(PATH, f"--server={address}", "--cse") as editor:
        editor.open(ADD_ZERO.decode())
        [error] = editor.diagnostics()
        assert f"no answer from the server at {address}" in error["message"]
        with running_server(listen=address):
            editor.save()
            assert editor.diagnostics() == []
        assert "no answer from the server" in editor.hover("return")
        # This one does not have the run.
        with running_server(listen=address):
            assert fate(editor, "return") == "kept"
        assert editor.quit() == 0


def test_a_run_that_hangs_holds_up_neither_edits_nor_the_shutdown(server):
    with running_editor(PATH, f"--server={server.address}") as editor:
        server.process.send_signal(signal.SIGSTOP)
        try:
            editor.open(ADD_ZERO.decode())
            hover = editor.begin_hover("return")
            editor.edit("constant 0", "constant 1")
            assert editor.answer(hover)["error"]["code"] == CONTENT_MODIFIED
            hover = editor.begin_hover("return")
            assert editor.quit() == 0 and "error" in editor.answer(hover)
        finally:
            server.process.send_signal(signal.SIGCONT)


def test_survives_requests_that_it_cannot_answer(editor):
    place = {"textDocument": {"uri": PATH.as_uri()}, "position": {"line": 99, "character": 99}}
    for method, params in [("textDocument/hover", place), ("textDocument/hover", {}), ("textDocument/rename", place)]:
        assert "error" in editor.answer(editor.ask(method, params))
    editor.open("")
    assert editor.answer(editor.ask("textDocument/hover", place))["result"] is None


@pytest.mark.parametrize("arguments, message", [
    ([], "without a shutdown"),
    (["a.mlir"], "does not take 'a.mlir'"),
    (["--no-trace"], "needs the trace"),
    (["--pdl-patterns=-"], "standard input is the editor's"),
    (["--check-rewrites=maybe"], "takes warn, error or skip"),
    (["--timeout=soon"], "not a positive duration"),
])
def test_misuse_is_an_error(server, arguments, message):
    result = server.canon("lsp", *arguments)
    assert (result.returncode, result.stdout) == (1, b"") and message in result.stderr.decode()
