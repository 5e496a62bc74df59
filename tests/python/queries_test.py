"""The trace queries and the lists, against what `canon` says of the same run."""

import json
import re
from datetime import datetime, timedelta
from pathlib import Path
from typing import get_args

import canon
import pytest
from canon._queries import StepKindWord
from canon.v1 import builds_pb2, service_pb2, trace_pb2, trace_service_pb2
from google.protobuf.json_format import MessageToDict

from tests.support.modules import ADD_ZERO, add_chain, equal_constants
from tests.support.programs import EXAMPLES


@pytest.fixture(scope="module")
def runs(server):
    with canon.Client(server.address) as client:
        source, labels = EXAMPLES / "locations.mlir", {"suite": "queries"}
        return [client.optimize(source, labels=labels, fold=fold) for fold in (True, False)]


def test_every_rpc_has_a_method():
    rpcs = {method.name for module in (service_pb2, trace_service_pb2)
            for service in module.DESCRIPTOR.services_by_name.values() for method in service.methods}
    names = {"Canonicalize": "optimize", "CanonicalizeBatch": "batch", "GetCoverage": "coverage"}
    # These are left to `canon stop` and `canon trace view --live`.
    rpcs -= {"Stop", "GetViewerPart"}
    wanted = {names.get(rpc) or re.sub("(?<=.)([A-Z])", r"_\1", rpc).lower() for rpc in rpcs}
    for kind in (canon.Client, canon.AsyncClient):
        assert {name for name in vars(kind) if not name.startswith("_")} == wanted | {"close"}


def test_every_kind_of_step_has_a_word():
    words = ["STEP_KIND_" + word.upper().replace("-", "_") for word in get_args(StepKindWord)]
    assert ["STEP_KIND_UNSPECIFIED", *words] == trace_pb2.StepKind.keys()


def without_defaults(value):
    """`canon` prints the fields that are unset, and MessageToDict does not."""
    if isinstance(value, dict):
        return {key: kept for key, each in value.items() if (kept := without_defaults(each))
                and kept != "0" and not str(kept).endswith("_UNSPECIFIED")}
    return [without_defaults(each) for each in value] if isinstance(value, list) else value


@pytest.mark.parametrize("ask, command, field", [
    (lambda client, run: client.why(run, "outer"), "trace why RUN outer", "ancestries"),
    (lambda client, run: client.fate(run, 5), "trace fate RUN 5", "descents"),
    (lambda client, run: client.why_not(run, "inner"), "trace why-not RUN inner", "attempts"),
    (lambda client, run: client.why_not(run, 5, pattern="AddIAddConstant"),
     "trace why-not RUN 5 --pattern=AddIAddConstant", "attempts"),
    (lambda client, run: client.list_fusions(run), "trace fusions RUN", "fusions"),
    (lambda client, run: client.list_steps(run, kind="constant-merge", include_diffs=True),
     "trace show RUN --kind=constant-merge --diff", "steps"),
    (lambda client, run: client.list_steps(run, op="arith.addi", location="outer", pattern="AddIAddConstant"),
     "trace show RUN --op=arith.addi --location=outer --pattern=AddIAddConstant", "steps"),
    (lambda client, run: client.list_runs(labels={"suite": "queries"}), "trace list --label=suite=queries", "runs"),
    (lambda client, run: client.get_pattern_stats(file="locations.mlir"), "trace stats --file=locations.mlir",
     "patterns"),
    (lambda client, run: client.list_patterns("op:arith.addi"), "patterns op:arith.addi", "patterns"),
    (lambda client, run: client.list_passes(), "passes", "passes"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_list_is_the_one_that_canon_prints(client, server, runs, ask, command, field):
    printed = server.json(*command.replace("RUN", runs[0].run_id).split())[field]
    assert printed
    assert without_defaults([MessageToDict(each) for each in ask(client, runs[0])]) == without_defaults(printed)


def test_describes_compares_and_exports_runs(client, server, runs):
    first, second = runs
    assert client.get_run(first.run_id).run.summary.steps == first.summary.steps
    [step] = client.list_steps(first, number=2, include_ir=True)
    assert step.number == 2 and step.ir_before != step.ir_after
    diff = client.diff_runs(first, second)
    assert (diff.second.run.run_id, diff.same_input, diff.same_output) == (second.run_id, True, False)
    assert client.export_run(first) == server.canon("trace", "export", first.run_id).stdout
    assert first.run_id.encode() not in client.export_run(first, reproducible=True)
    assert "traceEvents" in json.loads(client.export_run(first, "perfetto"))
    assert client.get_server_info().pid == server.process.pid


@pytest.fixture(scope="module")
def builds(server):
    """Two builds of two files. The second lacks a pattern that only one of the files needs."""
    with canon.Client(server.address) as client:
        for build, disabled in (("base", []), ("new", ["AddIAddConstant"])):
            for name in ("simplify.mlir", "narrow_loop.mlir"):
                client.optimize(EXAMPLES / name, labels={"build": build}, disable_patterns=disabled)
    return {"labels": {"build": "base"}}, {"labels": {"build": "new"}}


def test_compares_builds(client, builds):
    compared = client.compare_builds(*builds)
    assert compared.common_files == 2
    assert [(Path(each.file).name, each.pattern) for each in compared.files] == [("simplify.mlir", "AddIAddConstant")]
    with pytest.raises(canon.NotFoundError):
        client.compare_builds(builds[0], {"labels": {"build": "absent"}})


def test_coverage_has_all_its_pages(client, builds):
    covered = client.coverage(**builds[0])
    assert (covered.runs, covered.next_page_token) == (2, "")
    found = {(each.pattern, each.coverage) for each in covered.patterns}
    assert ("AddIAddConstant", builds_pb2.COVERAGE_FIRED) in found
    assert ("MulIMulIConstant", builds_pb2.COVERAGE_NEVER_TRIED) in found
    assert {each.name for each in client.list_patterns()} <= {pattern for pattern, _ in found}


def test_selects_runs_by_time_and_outcome(client, runs):
    def count(**selection):
        return len(list(client.list_runs(labels={"suite": "queries"}, **selection)))

    tomorrow = datetime.now() + timedelta(days=1)
    assert (count(until=tomorrow), count(since=tomorrow)) == (2, 0)
    assert (count(outcome="ok"), count(outcome="parse-failed"), count(pattern="fold:arith.muli")) == (2, 0, 1)
    assert count(file=Path("absent.mlir")) == 0
    with pytest.raises(TypeError, match="not by label"):
        count(label="suite")


def test_pages_and_pieces_are_joined(client):
    result = client.optimize(equal_constants(2500))
    assert [step.number for step in client.list_steps(result)] == list(range(1, result.summary.steps + 1))
    [ancestry] = client.why(result, 4)
    assert len(ancestry.origins) == 2500 and len(ancestry.op.locations) == 1
    document = client.export_run(result)
    assert len(document) > 1 << 20 and len(json.loads(document)["steps"]) == result.summary.steps


def test_a_step_that_is_spread_over_pages_is_joined(client, server):
    body = "arith.constant 7 : i32\n" * 260_000
    result = client.optimize(f"func.func private @f() {{\n{body}return\n}}".encode(), "symbol-dce,cse")
    first, second = client.list_steps(result)
    assert len({op.id for op in first.erased}) == len(first.erased) == 260_002 and second.number == 2
    shown = server.canon("trace", "show", result.run_id, "--limit=1", check=True).stdout.decode()
    assert shown.splitlines()[2:] == ["  erased 260000 arith.constant, func.func, func.return"]


def test_last_stays_one_run_from_page_to_page(server):
    with canon.Client(server.address) as client:
        result = client.optimize(add_chain(1200))
        steps = client.list_steps("last")
        next(steps)
        client.optimize(ADD_ZERO)
        assert 1 + len(list(steps)) == result.summary.steps > 1000


def test_what_is_not_there_is_named(client, runs):
    with pytest.raises(canon.NotFoundError, match="0123456789abcdef"):
        client.export_run("0123456789abcdef")
    with pytest.raises(canon.NotFoundError, match="nowhere"):
        client.why(runs[0], "nowhere")
    with pytest.raises(canon.NotFoundError, match="tracing was off"):
        client.fate(client.optimize(ADD_ZERO, trace=False), 1)
