"""Calls every method of this version, and keeps the bytes for wire_test.py."""

import sys
from typing import Any

import grpc

from tests.support.api import Api, describe_api
from tests.support.modules import ADD_ZERO, DYNAMIC_XOR
from tests.support.programs import EXAMPLES, ROOT, running_server


def example(name: str) -> dict[str, Any]:
    return {"name": name, "contents": (EXAMPLES / name).read_bytes()}


SIMPLIFY = {"input": example("simplify.mlir")["contents"], "input_name": "simplify.mlir"}
LAST = {"run_id": "last"}

CALLS: list[tuple[str, dict[str, Any]]] = [
    ("Canonicalize", {"input": ADD_ZERO}),
    ("Canonicalize", {"input": b"oops"}),
    ("Canonicalize", {"input": DYNAMIC_XOR}),
    ("Canonicalize", {"input": DYNAMIC_XOR, "config": {"strict": True}, "bypass_cache": True}),
    ("Canonicalize", {
        "input": example("locations.mlir")["contents"],
        "config": {"max_iterations": 3, "max_num_rewrites": 9, "top_down": False, "cse_between_iterations": True,
                   "region_simplify": "REGION_SIMPLIFY_AGGRESSIVE", "disable_patterns": ["AddIAddConstant"]},
        "output_options": {"print_debuginfo": True, "print_local_scope": True, "locations": "LOCATIONS_FUSED"},
    }),
    ("Canonicalize", {
        **SIMPLIFY,
        "config": {"fold": False, "cse_constants": False, "stop_after_step": 1, "enable_patterns": ["dialect:scf"]},
        "output_options": {"print_op_generic": True},
        "trace_options": {"include_steps": True, "include_diffs": True, "include_ir": True, "omit_fusions": True},
    }),
    ("Canonicalize", {
        "input": ADD_ZERO + b'// -----\n"my.op"() : () -> ()\n',
        "input_options": {"allow_unregistered_dialects": True, "split_marker": "// -----"},
        "output_options": {"split_marker": "// next"},
        "trace_options": {"enabled": False},
    }),
    ("Canonicalize", {
        "input": example("pad.mlir")["contents"],
        "pass_pipeline": "builtin.module(transform-interpreter,func.func(canonicalize,cse))",
        "transform_scripts": [example("pad-into-buffer.mlir")],
    }),
    ("Canonicalize", {"input": ADD_ZERO.replace(b"%x, %zero", b"%x, %x"), "pdl_patterns": [example("double.pdl")]}),
    ("Canonicalize", {
        "input": b'"lamp.on"() : () -> ()',
        "pass_pipeline": "print-ir",
        "flags": ["--irdl-file=lamp.irdl", "--mlir-generate-reproducer=again.mlir"],
        "files": [{"path": "lamp.irdl", "contents": b"irdl.dialect @lamp { irdl.operation @on {} }"}],
    }),
    ("DescribeFlags", {"names": ["cse", "mlir-timing", "info-output-file", "nothing"]}),
    ("CanonicalizeBatch", {"id": "wrong", "request": {"config": {"max_iterations": -5}}}),
    ("CanonicalizeBatch", {"id": "right", "request": {**SIMPLIFY, "labels": {"build": "1"}},
                           "timeout": {"seconds": 60}}),
    ("ListRuns", {"filter": {"labels": {"build": "1"}, "file": "simplify.mlir", "outcome": "OUTCOME_OK"}}),
    ("GetRun", LAST),
    ("ListSteps", {**LAST, "filter": {"kind": "STEP_KIND_PATTERN"}, "include_diffs": True}),
    ("ListFusions", LAST),
    ("Why", {**LAST, "target": "4"}),
    ("Fate", {**LAST, "target": "simplify.mlir:6"}),
    ("WhyNot", {**LAST, "target": "6"}),
    ("GetPatternStats", {"filter": {"pattern": "AddIAddConstant", "since": {"seconds": 1}}}),
    ("DiffRuns", {"first_run_id": "last", "second_run_id": "last"}),
    ("ExportRun", {**LAST, "format": "EXPORT_FORMAT_JSON", "reproducible": True}),
    ("ListPatterns", {"filter": ["AddIAddConstant"]}),
    ("ListPasses", {"page_size": 1}),
    ("GetServerInfo", {}),
    ("Stop", {}),
]


def main(version: str) -> None:
    folder = ROOT / "tests/compatibility/wire" / version
    folder.mkdir(parents=True)
    (folder / "api.binpb").write_bytes(description := describe_api())
    api = Api(description)
    with running_server() as server, grpc.insecure_channel(server.address) as channel:
        for number, (method, fields) in enumerate(CALLS):
            request = api.request(method)(**fields).SerializeToString()
            (folder / f"{number:02}-{method}.request").write_bytes(request)
            response = api.response(method).FromString(api.call(channel, method, request))
            if method == "GetServerInfo":
                response.ClearField("store")  # A path.
            (folder / f"{number:02}-{method}.response").write_bytes(response.SerializeToString())


if __name__ == "__main__":
    main(sys.argv[1])
