"""TLS, mutual TLS and bearer tokens: each credential right, missing and wrong."""

import grpc
import pytest

from tests.support.keys import TOKEN
from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL
from tests.support.programs import CANON, CANOND, run, running_server
from tests.support.stubs import load

COMMANDS = [["opt"], ["status"], ["patterns"], ["trace", "list"], ["trace", "export", "last"], ["stop"]]
SERVER_TLS = ("--tls-cert=right-server.pem", "--tls-key=right-server.key")
TRUST = ("--tls-ca=right-ca.pem",)
IDENTITY = ("--tls-cert=right-client.pem", "--tls-key=right-client.key")
BEARER = ("--token-file=right-token",)


@pytest.fixture(scope="module")
def guarded(keys):
    flags = (*SERVER_TLS, "--tls-client-ca=right-ca.pem", "--token-file=tokens")
    with running_server(*flags, listen="127.0.0.1:0", cwd=keys) as server:
        yield server
        assert server.process.poll() is None
        assert TOKEN[:-1] not in server.log.read_text() and "PRIVATE KEY" not in server.log.read_text()


def test_the_right_credentials_work_as_flags_and_as_variables(guarded, keys):
    for more in ([], ["--tls-server-name=canon.test"]):
        result = guarded.canon(*TRUST, "opt", "--canonicalize", *IDENTITY, *BEARER, *more, stdin=ADD_ZERO, cwd=keys)
        assert result.stdout == ADD_ZERO_CANONICAL
    variables = {"CANON_TLS_CA": "right-ca.pem", "CANON_TLS_CERT": "right-client.pem",
                 "CANON_TLS_KEY": "right-client.key", "CANON_TOKEN": "old"}
    assert guarded.json("trace", "export", "last", env=variables, cwd=keys)["steps"]


@pytest.mark.parametrize(
    "flags, message",
    [
        (BEARER, b"pass --tls"),
        (("--tls", *IDENTITY, *BEARER), b"--tls-ca"),
        (("--tls-ca=wrong-ca.pem", *IDENTITY, *BEARER), b"--tls-ca"),
        ((*TRUST, *IDENTITY, *BEARER, "--tls-server-name=other.test"), b"other.test"),
        ((*TRUST, *BEARER), b"--tls-cert"),
        ((*TRUST, "--tls-cert=wrong-client.pem", "--tls-key=wrong-client.key", *BEARER), b"--tls-cert"),
        ((*TRUST, *IDENTITY), b"--token-file"),
        ((*TRUST, *IDENTITY, "--token-file=wrong-token"), b"does not accept this bearer token"),
    ],
)
def test_a_missing_or_wrong_credential_is_refused(guarded, keys, flags, message):
    for command in COMMANDS:
        result = guarded.canon(*command, *flags, cwd=keys)
        assert (result.returncode, result.stdout) == (2, b"") and message in result.stderr


def test_every_rpc_but_the_health_check_needs_the_token(keys, stubs):
    def code_of(method, metadata=()):
        with grpc.insecure_channel(server.address) as channel:
            try:
                list(channel.stream_stream(method)(iter([b""]), metadata=metadata))
            except grpc.RpcError as error:
                return error.code()
        return grpc.StatusCode.OK

    services = [each for name in ("service", "trace_service")
                for each in load("canon.v1." + name)[0].DESCRIPTOR.services_by_name.values()]
    with running_server("--token-file=tokens", cwd=keys) as server:
        for method in (f"/{service.full_name}/{each.name}" for service in services for each in service.methods):
            for metadata in ([], [("authorization", "Bearer ")], [("authorization", TOKEN)]):
                assert code_of(method, metadata) == grpc.StatusCode.UNAUTHENTICATED, method
        reflection = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
        assert code_of(reflection) == grpc.StatusCode.CANCELLED
        assert code_of(reflection, [("authorization", "bearer " + TOKEN)]) == grpc.StatusCode.OK
        assert code_of("/grpc.health.v1.Health/Check") == grpc.StatusCode.OK


@pytest.mark.parametrize(
    "flags, message",
    [
        (("--listen=0.0.0.0:0", *SERVER_TLS), b"--allow-insecure"),
        (("--listen=0.0.0.0:0", "--token-file=tokens"), b"--allow-insecure"),
        (("--tls-cert=right-server.pem", "--tls-key=wrong-server.key"), b"not the unencrypted key of --tls-cert"),
        (("--tls-cert=tokens", "--tls-key=right-server.key"), b"'tokens' is not a PEM file"),
        (("--tls-client-ca=right-ca.pem",), b"--tls-cert"),
        (("--token-file=right-server.key",), b"line 1 of right-server.key is not a token"),
    ],
)
def test_the_server_refuses_to_start_half_guarded(keys, folder, flags, message):
    result = run(CANOND, f"--listen=unix:{folder}/socket", f"--data-dir={folder}", *flags, cwd=keys)
    assert result.returncode == 1 and message in result.stderr


def test_the_client_sends_no_token_to_another_machine_in_the_clear(keys):
    # It is refused before any connection, and the name cannot be resolved.
    result = run(CANON, "status", "--server=canon.invalid:1", *BEARER, cwd=keys)
    assert result.returncode == 1 and b"unencrypted" in result.stderr
