"""`canon` as a command: its files, streams, flags and exit statuses."""

import base64
import json
import os
import select
import stat
import subprocess

import pytest

from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL, SELF_FEEDING, equal_constants
from tests.support.programs import CANON, mlir_opt, run, wait_until


def canonicalize(server, *arguments, stdin=ADD_ZERO, **options):
    return server.canon("opt", "--canonicalize", *arguments, stdin=stdin, **options)


@pytest.mark.parametrize("arguments", [[], ["-"], ["-o", "-"], ["/dev/stdin", "-o", "/dev/stdout"]])
def test_uses_the_standard_streams(server, arguments):
    result = canonicalize(server, *arguments)
    assert (result.returncode, result.stdout, result.stderr) == (0, ADD_ZERO_CANONICAL, b"")


def test_takes_the_server_from_either_side_of_the_command_or_the_environment(server):
    for result in (
        run(CANON, "opt", "-canonicalize", "-server", server.address, stdin=ADD_ZERO),
        run(CANON, "opt", "--canonicalize", stdin=ADD_ZERO, env={"CANON_SERVER": server.address}),
        canonicalize(server, env={"CANON_SERVER": "unix:/nowhere"}),
    ):
        assert result.stdout == ADD_ZERO_CANONICAL


@pytest.mark.parametrize("flag", [["-o", "out"], ["-o=out"], ["--o", "out"], ["--o=out"], ["-o", "-out"]])
def test_writes_a_file(server, folder, flag):
    (folder / "in put.mlir").write_bytes(ADD_ZERO)
    result = canonicalize(server, "in put.mlir", *flag, stdin=b"", cwd=folder)
    assert (result.returncode, result.stdout) == (0, b"")
    [written] = set(folder.iterdir()) - {folder / "in put.mlir"}
    assert written.name.lstrip("-") == "out"
    assert written.read_bytes() == ADD_ZERO_CANONICAL


def test_rewrites_a_file_in_place_and_keeps_its_mode(server, folder):
    path = folder / "a.mlir"
    path.write_bytes(ADD_ZERO)
    path.chmod(0o640)
    canonicalize(server, path, "-o", path)
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (ADD_ZERO_CANONICAL, 0o640)


def test_writes_through_a_link_and_into_a_pipe(server, folder):
    (folder / "link").symlink_to("target")
    canonicalize(server, "-o", folder / "link")
    assert (folder / "link").is_symlink() and (folder / "target").read_bytes() == ADD_ZERO_CANONICAL

    os.mkfifo(folder / "pipe")
    with subprocess.Popen(["cat", folder / "pipe"], stdout=subprocess.PIPE) as reader:
        canonicalize(server, "-o", folder / "pipe")
        assert reader.stdout.read() == ADD_ZERO_CANONICAL


@pytest.mark.parametrize(
    "stdin, flag, status",
    [
        (b"nonsense", "--timeout=1m", 1),
        (ADD_ZERO + b"// -----\nnonsense", "--split-input-file", 1),
        (SELF_FEEDING, "--strict", 1),
        # gRPC rounds a deadline up to a millisecond, in which a small module may be done.
        pytest.param(equal_constants(50_000), "--timeout=1ns", 2, id="timeout"),
        (ADD_ZERO, "--server=unix:/nowhere", 2),
    ],
)
def test_a_failed_run_leaves_the_output_file_alone(server, folder, stdin, flag, status):
    (folder / "out").write_text("precious")
    result = canonicalize(server, flag, "-o", folder / "out", stdin=stdin)
    assert (result.returncode, result.stdout) == (status, b"")
    assert b"error: " in result.stderr
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("out", "precious")]


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["/nowhere.mlir"], b"cannot read '/nowhere.mlir': No such file"),
        (["/tmp"], b"Is a directory"),
        (["-o", "/nowhere/out"], b"cannot write '/nowhere/out'"),
        (["-o", "/dev/full"], b"No space left"),
        (["--no-such-flag"], b"no pass or flag 'no-such-flag'"),
        (["--timeout=soon"], b"--timeout: 'soon'"),
        (["--server=50051"], b"not an address"),
        (["--mlir-elide-elementsattrs-if-larger=-1"], b"0 or more"),
    ],
)
def test_a_wrong_argument_is_named(server, arguments, message):
    result = canonicalize(server, *arguments)
    assert result.returncode == 1
    assert message in result.stderr


def test_bytecode_goes_in_and_out(server):
    bytecode = mlir_opt("--emit-bytecode", stdin=ADD_ZERO).stdout
    for flags in (["--mlir-print-debuginfo"], ["--emit-bytecode"]):
        expected = mlir_opt("--canonicalize", *flags, stdin=bytecode).stdout
        assert expected and canonicalize(server, *flags, stdin=bytecode).stdout == expected
    truncated = canonicalize(server, stdin=bytecode[:-5])
    assert truncated.returncode == 1 and b"error: " in truncated.stderr


def test_a_custom_split_marker(server):
    flags, text = ["--split-input-file=// cut"], ADD_ZERO + b"// cut\n" + ADD_ZERO
    assert canonicalize(server, *flags, stdin=text).stdout == mlir_opt("--canonicalize", *flags, stdin=text).stdout


def test_an_empty_value_does_not_swallow_the_next_argument(server, folder):
    (folder / "a.mlir").write_bytes(ADD_ZERO + b"// -----\n" + ADD_ZERO)
    flags = ["--split-input-file=", "--canonicalize=", "--output-split-marker=", folder / "a.mlir"]
    assert server.canon("opt", *flags).stdout == ADD_ZERO_CANONICAL + b"\n" + ADD_ZERO_CANONICAL


def test_waits_on_a_pipe_that_does_not_block(server):
    text = equal_constants(5000)
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with subprocess.Popen([CANON, f"--server={server.address}", "opt"], stdin=subprocess.PIPE, stdout=writer) as client:
        client.stdin.write(text)
        client.stdin.close()
        wait_until(lambda: not select.select([], [writer], [], 0)[1])
        os.close(writer)
        with open(reader, "rb") as pipe:
            assert pipe.read() == mlir_opt(stdin=text).stdout


def test_an_error_shows_its_line_and_a_caret(server):
    result = canonicalize(server, stdin=b"func.func @f() {\n  return %x : i32\n}\n")
    assert result.stderr == b"<stdin>:2:10: error: use of undeclared SSA value name\n  return %x : i32\n         ^\n"


def test_an_error_never_quotes_another_file(server, folder):
    (folder / "secret").write_text("hunter2\n")
    result = canonicalize(server, stdin=f'func.func @f() -> i1 {{ return loc("{folder}/secret":1:1) }}'.encode())
    assert f"{folder}/secret:1:1: error:".encode() in result.stderr
    assert b"hunter2" not in result.stderr


def test_an_error_sends_no_control_characters_to_the_terminal(server):
    result = canonicalize(server, stdin=b"oops // \x1b[2J\n")
    assert b"oops // ?[2J" in result.stderr


@pytest.mark.parametrize("text", [ADD_ZERO + b"// -----\n" + b'"a.b"() {c = #d.e<\n1>} : () -> ()\n', b"\n  oops\n"])
@pytest.mark.parametrize("save", [lambda t: t.replace(b"\n", b"\r\n"), lambda t: b"\xef\xbb\xbf" + t])
def test_crlf_and_a_byte_order_mark_change_nothing(server, text, save):
    flags = ["--split-input-file", "--allow-unregistered-dialect", "--mlir-print-debuginfo"]
    clean, saved = (canonicalize(server, *flags, stdin=each) for each in (text, save(text)))
    assert (saved.returncode, saved.stdout, saved.stderr) == (clean.returncode, clean.stdout, clean.stderr)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_wide_encoding_is_named(server, encoding):
    result = canonicalize(server, stdin=ADD_ZERO.decode().encode(encoding))
    assert result.returncode == 1
    assert result.stderr.count(b"error: ") == 1 and b"not UTF-8" in result.stderr


def test_latin_1_that_mlir_accepts_gets_a_warning(server):
    result = canonicalize(server, stdin="// café\n".encode("latin-1") + ADD_ZERO)
    assert (result.returncode, result.stdout) == (0, ADD_ZERO_CANONICAL)
    assert b"<stdin>:1:7: warning: the input is not UTF-8" in result.stderr


def test_a_file_name_need_not_be_utf_8(server, folder):
    path = os.fsencode(folder) + b"/caf\xe9.mlir"
    with open(path, "wb") as file:
        file.write(ADD_ZERO)
    assert canonicalize(server, path).stdout == ADD_ZERO_CANONICAL
    [run_info] = server.json("trace", "list", b"--file=" + path)["runs"]
    assert run_info["inputName"] == f"{folder}/caf?.mlir"
    assert server.canon("trace", "fate", run_info["runId"], path + b":3").returncode == 0


@pytest.mark.parametrize("flag", [b"--pdl-patterns=", b"--transform-script="])
def test_an_attachments_name_need_not_be_utf_8(server, folder, flag):
    (folder / os.fsdecode(b"caf\xe9")).write_bytes(b"oops")
    result = canonicalize(server, flag + b"caf\xe9", cwd=folder)
    assert result.returncode == 1 and b"caf?:1:1" in result.stderr


@pytest.mark.parametrize(
    "command, field",
    [
        (b"opt --label=k=\xe9", "labels.value"),
        (b"opt --label=\xe9=v", "labels.key"),
        (b"opt --split-input-file=\xe9", "input_options.split_marker"),
        (b"opt --output-split-marker=\xe9", "output_options.split_marker"),
        (b"opt --pass-pipeline=builtin.module(\xe9)", "pass_pipeline"),
        (b"opt --cse=\xe9", "pass_pipeline"),
        (b"opt --canonicalize=disable-patterns=\xe9", "config.disable_patterns"),
        (b"batch --check /dev/null --label=k=\xe9", "request.labels.value"),
        (b"patterns \xe9", "filter"),
        (b"trace list --label=k=\xe9", "filter.labels.value"),
        (b"trace stats --pattern=\xe9", "filter.pattern"),
        (b"trace show \xe9", "run_id"),
        (b"trace show last --op=\xe9", "filter.op"),
        (b"trace diff last \xe9", "second_run_id"),
        (b"trace export \xe9", "run_id"),
    ],
)
def test_any_other_argument_that_is_not_utf_8_is_refused_by_name(server, command, field):
    canonicalize(server)  # So that there is a last run.
    result = server.canon(*command.split(), stdin=ADD_ZERO)
    [line] = result.stderr.decode().splitlines()
    assert result.returncode == 1 and f"the request's {field} is not UTF-8: '" in line and r"\xe9" in line


def test_reports_a_summary_as_text_and_as_json(server):
    assert canonicalize(server, "--show-summary").stderr.startswith(b"changed, converged; steps: 2, iterations: 2\n")
    response = json.loads(canonicalize(server, "--format=json").stdout)
    assert (response["outcome"], response["summary"]["steps"]) == ("OUTCOME_OK", "2")
    assert base64.b64decode(response["output"]) == ADD_ZERO_CANONICAL


def test_lists_patterns(server):
    assert server.canon("patterns", "op:cf.br").stdout.split()[3:] == [b"canonicalize@cf.br", b"cf", b"cf.br"]
    [pattern] = json.loads(server.canon("patterns", "AddIAddConstant", "--format=json").stdout)["patterns"]
    assert pattern["fullName"] == "(anonymous namespace)::AddIAddConstant"
    assert server.canon("patterns", "op:cf.br", "op:cf.nope").returncode == 1


def test_help_and_version_need_no_server():
    environment = {"CANON_SERVER": "unix:/nowhere"}
    assert run(CANON, "--version", env=environment).stdout.startswith(b"canon 0.")
    assert b"patterns" in run(CANON, "--help", env=environment).stdout
    assert b"region-simplify" in run(CANON, "opt", "--help", env=environment).stdout
    assert run(CANON, env=environment).returncode == 1
