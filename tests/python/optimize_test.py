"""optimize and batch: their inputs, options and errors."""

import itertools
import math
import os
import pickle
from pathlib import Path
from types import SimpleNamespace

import canon
import pytest
from canon._options import _find_field
from canon.v1 import canonicalize_pb2, recovery_pb2
from canon.v1.patterns_pb2 import FLAG_KIND_PASS

from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL, CALLED_LOOP, DYNAMIC_XOR, add_chain
from tests.support.programs import EXAMPLES, mlir_opt, running_server


def test_takes_text_bytes_bytecode_and_a_path(client, folder):
    path = folder / os.fsdecode(b"caf\xe9.mlir")
    path.write_bytes(ADD_ZERO)
    bytecode = client.optimize(ADD_ZERO, max_iterations=0, emit_bytecode=True)
    with pytest.raises(ValueError, match="is bytecode"):
        bytecode.text
    for source in (ADD_ZERO.decode(), ADD_ZERO, bytearray(ADD_ZERO), bytecode.output, path):
        result = client.optimize(source)
        assert (result.text, result.summary.changed) == (ADD_ZERO_CANONICAL.decode(), True)
    assert client.get_run(result).run.input_name == f"{folder}/caf\ufffd.mlir"
    assert client.get_run(client.optimize(path, input_name="other")).run.input_name == "other"


def test_takes_flags_and_returns_what_was_printed(client):
    flags = ["--print-op-stats", "--test-print-nesting", "--dump-pass-pipeline"]
    passes = [each.name for each in client.describe_flags(*(each[2:] for each in flags)) if each.kind == FLAG_KIND_PASS]
    result = client.optimize(ADD_ZERO, ",".join(passes), flags=flags[2:])
    expected = mlir_opt(*flags, stdin=ADD_ZERO)
    assert result.stdout and (result.stdout + result.output, result.stderr) == (expected.stdout, expected.stderr)


def test_takes_anything_with_the_interface_of_the_bindings(client):
    def get_asm(*, binary, enable_debug_info):
        return ADD_ZERO if binary and enable_debug_info else None

    assert client.optimize(SimpleNamespace(operation=SimpleNamespace(get_asm=get_asm))).output == ADD_ZERO_CANONICAL


def test_takes_a_module_of_the_real_bindings_with_its_locations(client):
    ir = pytest.importorskip("mlir.ir", reason="Debian has no bindings; tools/test-python-latest runs this")
    with ir.Context():
        module = ir.Module.parse(ADD_ZERO.decode().replace("%zero : i32", '%zero : i32 loc("model.py":12:1)'))
        before = str(module)
        for source in (module, module.operation, module.body.operations[0]):
            result = client.optimize(source)
            assert str(ir.Module.parse(result.text)).strip() == ADD_ZERO_CANONICAL.decode().strip()
            assert [each.op.name for each in client.fate(result, "model.py:12")] == ["arith.addi"]
        assert str(module) == before


@pytest.mark.parametrize("passes, options, flags", [
    ("inline,lower-affine", {}, ["--inline", "--lower-affine"]),
    ("builtin.module(func.func(lower-affine))", {"print_op_generic": True},
     ["--lower-affine", "--mlir-print-op-generic"]),
    (None, {"split_marker": "// cut", "output_split_marker": "// next"},
     ["--canonicalize", "--split-input-file=// cut", "--output-split-marker=// next"]),
    (None, {"disable_patterns": ["AddIAddConstant"], "region_simplify": "disabled"},
     ["--canonicalize=disable-patterns={(anonymous namespace)::AddIAddConstant} region-simplify=disabled"]),
])
def test_prints_what_mlir_opt_prints(client, passes, options, flags):
    text = CALLED_LOOP + b"// cut\n" + add_chain(3)
    assert client.optimize(text, passes, **options).output == mlir_opt(*flags, stdin=text, check=True).stdout


def test_every_field_of_a_request_has_an_option():
    request = canonicalize_pb2.CanonicalizeRequest()
    groups = {"config", "input_options", "output_options", "trace_options"}
    fields = {field.full_name for message in (request, *(getattr(request, group) for group in groups))
              for field in message.DESCRIPTOR.fields if field.name not in groups}
    served = {message.DESCRIPTOR.fields_by_name[name].full_name
              for message, name in (_find_field(request, option) for option in canon.Options.__annotations__)}
    # The first two are arguments, and the package sends weights as they are. `canon reduce` sends reductions.
    # Queries do for the rest.
    assert {name.split(".")[-1] for name in fields - served} == {
        "input", "pass_pipeline", "has_stand_ins", "include_steps", "include_diffs", "include_ir", "first_step",
        "omit_fusions", "reduction"}


def test_attachments_are_sources_too(client):
    text = b"func.func @f(%x: i32) -> i32 {\n  %y = arith.addi %x, %x : i32\n  return %y : i32\n}\n"
    pdl = EXAMPLES / "double.pdl"
    outputs = {client.optimize(text, pdl_patterns=[source]).output for source in (pdl, pdl.read_text())}
    assert len(outputs) == 1 and client.optimize(text).output not in outputs


def test_a_recovery_is_an_answer_unless_strict(client):
    assert [each.cause for each in client.optimize(DYNAMIC_XOR).recoveries] == [recovery_pb2.CAUSE_INVALID_IR]
    with pytest.raises(canon.RunFailedError, match="arith.xori"):
        client.optimize(DYNAMIC_XOR, strict=True)


def test_bad_ir_raises_its_diagnostics_even_across_processes(client):
    with pytest.raises(canon.RunFailedError) as raised:
        client.optimize("\n oops", input_name="a.mlir")
    error = pickle.loads(pickle.dumps(raised.value))
    assert str(error).startswith("a.mlir:2:2: error: custom op 'oops' is unknown") and str(error).endswith("\n oops")
    assert error.result.response.outcome == canonicalize_pb2.OUTCOME_PARSE_FAILED


@pytest.mark.parametrize("arguments, options, error, message", [
    (["model.mlir"], {}, canon.InvalidArgumentError, r"pass Path\('model.mlir'\)"),
    ([EXAMPLES / "absent.mlir"], {}, FileNotFoundError, "absent.mlir"),
    ([7], {}, TypeError, "not int"),
    (["", "no-such-pass"], {}, canon.InvalidArgumentError, "no-such-pass"),
    (["", ""], {}, canon.InvalidArgumentError, "passes is empty"),
    (["", ["cse"]], {}, TypeError, "passes is a string"),
    ([""], {"topdown": True}, TypeError, "no option topdown; did you mean top_down"),
    ([""], {"max_iterations": "3"}, TypeError, "option max_iterations"),
    ([""], {"disable_patterns": "AddIAddConstant"}, TypeError, "disable_patterns is wrong: it takes a list"),
    ([""], {"disable_patterns": ["Nothing"]}, canon.InvalidArgumentError, "Nothing"),
    ([""], {"timeout": 0}, ValueError, "more than 0 seconds"),
    ([""], {"locations": "all"}, canon.InvalidArgumentError, "locations is one of upstream, fused"),
])
def test_a_mistake_is_named(client, arguments, options, error, message):
    with pytest.raises(error, match=message):
        client.optimize(*arguments, **options)


def test_messages_may_be_larger_than_grpcs_default(client):
    text = f'module attributes {{test.note = "{"x" * 5_000_000}"}} {{\n}}\n\n'
    assert client.optimize(text, trace=False).text == text
    assert [item.result().text for item in client.batch([text], trace=False)] == [text]


def test_a_batch_is_in_order_and_a_bad_input_fails_alone(connect, folder):
    bad = ["oops", folder / "absent.mlir", b" " * (20 << 20), b" " * 2000]
    good = [f"func.func private @f{number}()" for number in range(300)]
    with running_server("--max-input-bytes=1000") as server:
        items = list(connect(server.address).batch(iter(bad + good), "cse", trace=False))
    assert [item.source for item in items] == bad + good
    assert [type(item.error) for item in items[:4]] == [
        canon.RunFailedError, FileNotFoundError, canon.ResourceExhaustedError, canon.ResourceExhaustedError]
    assert all(item.error is None and item.source in item.result().text for item in items[4:])
    with pytest.raises(canon.ResourceExhaustedError, match="--max-input-bytes is 1000"):
        items[2].result()


def test_a_value_that_is_no_input_fails_alone_too(client):
    items = client.batch([None, "\ud800", Path("a\0b"), ADD_ZERO], timeout=math.inf)
    assert [type(item.error) for item in items] == [TypeError, UnicodeEncodeError, ValueError, type(None)]
    assert client.optimize(ADD_ZERO, timeout=math.inf).output == ADD_ZERO_CANONICAL


def test_files_travel_both_ways(client, folder):
    (dialect := folder / "lamp.irdl").write_text("irdl.dialect @lamp {\n irdl.operation @on {}\n}")
    flags = [f"--irdl-file={dialect}", "--mlir-generate-reproducer=again.mlir"]
    result = client.optimize('"lamp.on"() : () -> ()', "cse", flags=flags, files=[dialect])
    assert "lamp.on" in result.text and b"mlir_reproducer" in result.files["again.mlir"]


def test_a_batch_reads_only_a_little_ahead(server):
    numbers = itertools.count()
    with canon.Client(server.address) as client:
        items = client.batch((f"func.func private @f{number}()" for number in numbers), trace=False)
        assert "@f0" in next(items).result().text
        items.close()
    assert next(numbers) == 256


def test_a_batch_may_be_empty_but_not_a_lone_input(client):
    assert list(client.batch([])) == []
    with pytest.raises(TypeError, match="call optimize"):
        list(client.batch(ADD_ZERO))
