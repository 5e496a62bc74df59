"""A client that was written against an earlier version keeps working. `record` writes a version's fixtures."""

import json
from pathlib import Path

import grpc
import pytest
from google.protobuf import descriptor_pb2, json_format

from tests.support.api import Api, describe_api
from tests.support.programs import running_server

VERSIONS = sorted((Path(__file__).parent / "wire").iterdir())

# What differs between two runs, machines or builds.
VOLATILE = {"runId", "time", "times", "version", "mlirVersion", "pid", "workerPids", "startTime", "buildId", "limits",
            "cache", "nextPageToken"}
# A warning may end in this advice, after the words that it had.
ADVICE = "; `canon reduce` gives a small reproducer"


def promises(api):
    """Each field, enum value and method, with what a client relies on."""
    def within(scope, messages, enums):
        for enum in enums:
            yield from ((scope, enum.name, value.name, value.number) for value in enum.value)
        for message in messages:
            name = f"{scope}.{message.name}"
            for field in message.field:
                group = message.oneof_decl[field.oneof_index].name if field.HasField("oneof_index") else None
                yield name, field.name, field.json_name, field.number, field.label, field.type, field.type_name, group
            yield from within(name, message.nested_type, message.enum_type)

    for file in descriptor_pb2.FileDescriptorSet.FromString(api).file:
        yield from within(f"{file.name}:{file.package}", file.message_type, file.enum_type)
        for service in file.service:
            for method in service.method:
                yield (file.package, service.name, method.name, method.input_type, method.output_type,
                       method.client_streaming, method.server_streaming)


def as_known_to(old, new):
    """`new`, without what is volatile and what `old` does not have."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_known_to(old[key], new.get(key)) for key in old.keys() - VOLATILE}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_known_to, old, new))
    if isinstance(old, str) and new == old + ADVICE:
        return old
    return new


def readable(response):
    if response.DESCRIPTOR.name == "ExportRunResponse":
        return json.loads(response.data)
    return json_format.MessageToDict(response)


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_no_field_value_or_method_has_changed(version):
    assert set(promises((version / "api.binpb").read_bytes())) - set(promises(describe_api())) == set()


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_its_requests_get_the_answers_that_they_got(version):
    api = Api((version / "api.binpb").read_bytes())
    requests = sorted(version.glob("*.request"))
    assert {path.stem.split("-")[1] for path in requests} == set(api.methods)
    with running_server() as server, grpc.insecure_channel(server.address) as channel:
        for path in requests:
            method = path.stem.split("-")[1]
            parse = api.response(method).FromString
            then = readable(parse(path.with_suffix(".response").read_bytes()))
            now = readable(parse(api.call(channel, method, path.read_bytes())))
            assert as_known_to(then, now) == as_known_to(then, then), path.name
