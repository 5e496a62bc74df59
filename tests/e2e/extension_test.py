"""Users' own dialects, patterns and transform scripts."""

import shutil

import pytest

from tests.support.modules import ADD_ZERO, faulty
from tests.support.programs import BIN, CANON, CANOND, EXAMPLES, mlir_opt, run, running_server, wait_until

LAMP = BIN / "docs/examples/dialect/lamp.so"
FAULTY = BIN / "core/testing/faulty.so"
LOAD_LAMP = (f"--load-dialect-plugin={LAMP}", f"--load-pass-plugin={LAMP}")
EVENING = EXAMPLES / "dialect/lamp.mlir"

DOUBLED = b"func.func @f(%x: i32) -> i32 {\n  %y = arith.addi %x, %x : i32\n  return %y : i32\n}\n"
PATTERNS = f"--pdl-patterns={EXAMPLES}/double.pdl"


@pytest.fixture(scope="module", params=["plugin", "built in"])
def lamp_server(request):
    flags, program = (LOAD_LAMP, CANOND) if request.param == "plugin" else ((), LAMP.with_name("lamp_canond"))
    with running_server(*flags, program=program) as server:
        yield server


@pytest.mark.parametrize(
    "flags",
    [
        ["--canonicalize"],
        ["--canonicalize=disable-patterns=lamp-joins"],
        ["--canonicalize=enable-patterns=lamp-joins", "--mlir-print-debuginfo"],
        ["--pass-pipeline=builtin.module(canonicalize,lamp-count)"],
    ],
)
def test_a_dialect_of_ones_own_gives_what_it_gives_in_mlir_opt(lamp_server, flags):
    assert lamp_server.canon("opt", EVENING, *flags).stdout == mlir_opt(*LOAD_LAMP, EVENING, *flags, check=True).stdout


def test_its_patterns_and_folders_are_listed_filtered_and_traced(lamp_server):
    listed = {each["name"]: each for each in lamp_server.json("patterns", "dialect:lamp")["patterns"]}
    assert (listed["JoinDims"]["labels"], listed["LookThroughWires"]["ops"]) == (["lamp-joins"], [])
    assert b"lamp-count" in lamp_server.canon("passes").stdout

    assert b"by = 5" in lamp_server.canon("opt", "--canonicalize", EVENING).stdout
    steps = lamp_server.json("trace", "show", "last")["steps"]
    assert {each["pattern"] for each in steps} >= {"JoinDims", "LookThroughWires"}
    assert [each["root"]["name"] for each in steps if each["kind"] == "STEP_KIND_FOLD"] == ["lamp.flip"]
    unfolded = lamp_server.canon("opt", "--canonicalize=disable-patterns=fold:lamp.flip", EVENING).stdout
    assert unfolded.count(b"lamp.flip") == 2


def test_a_local_server_loads_the_clients_plugins():
    result = run(CANON, "opt", "--local", *LOAD_LAMP, "--canonicalize", "--lamp-count", EVENING)
    assert b"lamp.count = 1" in result.stdout


def test_a_plugins_faults_are_recovered_from_and_named():
    wrong_type = b'%i = arith.constant 1 : i32\n%f = "faulty.wrong_value"(%i) : (i32) -> f32\n'
    with running_server(f"--load-dialect-plugin={FAULTY}") as server:
        response = server.json("opt", "--canonicalize", stdin=faulty("ping") + faulty("abort") + wrong_type)
        assert response["outcome"] == "OUTCOME_OK"
        assert [(each["pattern"], each["cause"]) for each in response["recoveries"]] == [
            ("Ping", "CAUSE_CYCLE"), ("Abort", "CAUSE_CRASH"), ("fold:faulty.wrong_value", "CAUSE_INVALID_IR")
        ]
        assert b"the pass faulty-crash on 'builtin.module' crashed" in server.canon("opt", "--faulty-crash").stderr


def test_a_plugin_counts_in_the_cache_key_and_a_bad_one_stops_the_start(folder):
    for flags, cached in (((), False), (LOAD_LAMP, False), (LOAD_LAMP, True)):
        with running_server(f"--data-dir={folder}", *flags) as server:
            assert server.json("opt", stdin=ADD_ZERO)["summary"]["cached"] == cached
    result = run(CANOND, f"--listen=unix:{folder}/socket", f"--data-dir={folder}", f"--load-dialect-plugin={EVENING}")
    assert result.returncode == 1 and b"lamp.mlir" in result.stderr


def test_the_answers_of_a_replaced_plugin_are_not_cached_as_the_old_ones(folder):
    def install(plugin):
        shutil.copy(plugin, folder / "new.so")
        (folder / "new.so").replace(folder / "plugin.so")

    def counts_down(server):
        flags = ("--canonicalize", "--allow-unregistered-dialect")
        return b"n = 0" in server.canon("opt", *flags, stdin=faulty("count", "n = 3"), check=True).stdout

    flags = ("--workers=1", f"--data-dir={folder}/data", f"--load-dialect-plugin={folder}/plugin.so")
    install(FAULTY)
    with running_server(*flags) as server:
        install(LAMP)
        server.kill_children()
        assert not counts_down(server)
        log = server.log.read_text()
    install(FAULTY)
    with running_server(*flags) as server:
        assert counts_down(server)
    assert "the cache is off" in log


def test_a_batch_fails_and_says_why_if_no_worker_can_start(folder):
    (folder / "a.mlir").write_bytes(ADD_ZERO)
    plugin = shutil.copy(LAMP, folder / "plugin.so")
    with running_server("--workers=1", f"--load-dialect-plugin={plugin}") as server:
        plugin.unlink()
        server.kill_children()
        result = server.canon("batch", "--check", folder / "a.mlir")
        assert result.returncode == 2 and b"cannot start a worker" in result.stderr and b"plugin.so" in result.stderr
        shutil.copy(LAMP, plugin)
        wait_until(server.workers)
        assert server.json("batch", "--check", folder / "a.mlir")["changed"] == 1


def test_a_patterns_name_need_not_be_utf_8(server, folder):
    (folder / "a.pdl").write_text((EXAMPLES / "double.pdl").read_text().replace("@AddSelfToMul", r'@"caf\E9"'))
    result = server.canon("opt", "--canonicalize", "--pdl-patterns=a.pdl", stdin=DOUBLED, cwd=folder)
    assert b"arith.muli" in result.stdout
    assert server.json("trace", "show", "last")["steps"][0]["pattern"].startswith("caf")


def test_a_requests_patterns_are_traced_by_name_and_gone_for_the_next(server):
    assert b"arith.muli %arg0, %c2_i32" in server.canon("opt", "--canonicalize", PATTERNS, stdin=DOUBLED).stdout
    assert server.json("trace", "show", "last", "--diff")["steps"][0]["pattern"] == "AddSelfToMul"
    assert b"arith.muli" in server.canon("opt", "--cse", "--canonicalize", PATTERNS, stdin=DOUBLED).stdout
    for flags in (["--canonicalize", "--no-cache"], ["--canonicalize=disable-patterns=AddSelfToMul", PATTERNS]):
        assert server.canon("opt", *flags, stdin=DOUBLED).stdout == mlir_opt(stdin=DOUBLED).stdout


def test_a_requests_pattern_may_create_an_op_of_a_dialect_that_the_input_lacks(server, folder):
    (folder / "power.pdl").write_text((EXAMPLES / "double.pdl").read_text().replace("arith.muli", "math.ipowi"))
    assert b"math.ipowi" in server.canon("opt", "--canonicalize=true", "--pdl-patterns=power.pdl",
                                         stdin=DOUBLED, cwd=folder).stdout


def test_a_requests_pattern_that_never_ends_is_left_out(server, folder):
    (folder / "again.pdl").write_text("""pdl.pattern @Again : benefit(1) {
      %inputs = operands
      %outputs = types
      %sum = operation "arith.addi"(%inputs : !pdl.range<value>) -> (%outputs : !pdl.range<type>)
      rewrite %sum {
        %new = operation "arith.addi"(%inputs : !pdl.range<value>) -> (%outputs : !pdl.range<type>)
        replace %sum with %new
      }
    }""")
    [recovery] = server.json("opt", "--canonicalize", f"--pdl-patterns={folder}/again.pdl", stdin=DOUBLED)["recoveries"]
    assert (recovery["pattern"], recovery["cause"]) == ("Again", "CAUSE_CYCLE")


@pytest.mark.parametrize(
    "flag, text, message",
    [
        ("--pdl-patterns", b"\n oops", b"extra:2:2: error"),
        ("--pdl-patterns", ADD_ZERO, b"there is no pdl.pattern"),
        ("--pdl-patterns", b'pdl.pattern : benefit(1) { %op = operation rewrite %op with "c" }', b"native code"),
        ("--transform-script", b"\n oops", b"extra:2:2: error"),
        ("--transform-script", "module {}".encode("utf-16"), b"UTF-16"),
        ("--transform-script", b"", b"could not find a nested named sequence"),
    ],
)
def test_a_bad_attachment_is_named(server, folder, flag, text, message):
    (folder / "extra").write_bytes(text)
    result = server.canon("opt", "--canonicalize", flag, "extra", stdin=ADD_ZERO, cwd=folder)
    assert result.returncode == 1 and message in result.stderr


def test_a_script_beside_the_module_does_what_a_preloaded_one_does(server):
    script, payload = EXAMPLES / "pad-into-buffer.mlir", EXAMPLES / "pad.mlir"
    preload = f"--transform-preload-library=transform-library-paths={script}"
    expected = mlir_opt(payload, preload, "--transform-interpreter", "--canonicalize", check=True).stdout
    assert b"memref.alloc" in expected
    for flags in (["--canonicalize"], ["--pass-pipeline=builtin.module(transform-interpreter,canonicalize)"]):
        assert server.canon("opt", payload, f"--transform-script={script}", *flags).stdout == expected
