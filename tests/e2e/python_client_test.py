"""The API from another language, through stubs generated from proto/."""

import grpc
import pytest

from tests.support.programs import EXAMPLES
from tests.support.stubs import load


@pytest.fixture
def channel(server, stubs):
    with grpc.insecure_channel(server.address) as opened:
        yield opened


def test_bad_options_are_a_status_and_bad_ir_is_a_response(channel):
    messages, _ = load("canon.v1.canonicalize")
    stub = load("canon.v1.service")[1].CanonServiceStub(channel)
    assert stub.Canonicalize(messages.CanonicalizeRequest(input=b"oops")).outcome == messages.OUTCOME_PARSE_FAILED
    with pytest.raises(grpc.RpcError) as raised:
        stub.Canonicalize(messages.CanonicalizeRequest(config={"disable_patterns": ["é" * 100_000]}))
    assert raised.value.code() == grpc.StatusCode.INVALID_ARGUMENT


def test_every_list_can_be_read_a_few_items_at_a_time(channel):
    messages, services = load("canon.v1.trace_service")
    traces = services.TraceServiceStub(channel)
    request = load("canon.v1.canonicalize")[0].CanonicalizeRequest(input=(EXAMPLES / "locations.mlir").read_bytes())
    for _ in range(3):
        load("canon.v1.service")[1].CanonServiceStub(channel).Canonicalize(request)

    def call(name, **fields):
        return getattr(traces, name)(getattr(messages, name + "Request")(**fields))

    def read(name, size, items, **fields):
        found, token = [], ""
        while True:
            page = call(name, page_size=size, page_token=token, **fields)
            assert 0 < len(items(page)) <= size
            found += items(page)
            if not (token := page.next_page_token):
                return found

    for name, items, fields in [
        ("ListRuns", lambda page: list(page.runs), {}),
        ("GetPatternStats", lambda page: list(page.patterns), {}),
        ("ListSteps", lambda page: list(page.steps), {"run_id": "last", "include_diffs": True}),
        ("ListFusions", lambda page: list(page.fusions), {"run_id": "last"}),
        ("Why", lambda page: [(each.op.id, item) for each in page.ancestries for item in [*each.origins, *each.steps]],
         {"run_id": "last", "target": "outer"}),
        ("Fate", lambda page: [(one.op.id, item) for one in page.descents for item in [*one.descendants, *one.steps]],
         {"run_id": "last", "target": "inner"}),
    ]:
        whole = read(name, 1000, items, **fields)
        assert len(whole) > 2, name
        assert read(name, 1, items, **fields) == read(name, 2, items, **fields) == whole, name
        with pytest.raises(grpc.RpcError) as raised:
            call(name, page_token="nonsense", **fields)
        assert raised.value.code() == grpc.StatusCode.INVALID_ARGUMENT


@pytest.mark.parametrize("service", ["", "canon.v1.CanonService", "canon.v1.TraceService"])
def test_health(channel, service):
    messages, services = load("health")
    response = services.HealthStub(channel).Check(messages.HealthCheckRequest(service=service))
    assert response.status == messages.HealthCheckResponse.SERVING


def test_reflection_resolves_every_service(channel):
    messages, services = load("reflection")

    def ask(**question):
        stub = services.ServerReflectionStub(channel)
        [answer] = stub.ServerReflectionInfo(iter([messages.ServerReflectionRequest(**question)]))
        return answer

    names = {service.name for service in ask(list_services="").list_services_response.service}
    assert {"canon.v1.CanonService", "grpc.health.v1.Health"} <= names
    for name in names:
        assert ask(file_containing_symbol=name).file_descriptor_response.file_descriptor_proto
