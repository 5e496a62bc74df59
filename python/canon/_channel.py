"""A gRPC channel to one server, and what its failures mean."""

from dataclasses import dataclass
from typing import Any

import grpc

from canon._address import Address
from canon._credentials import Security
from canon._errors import StatusError, UnauthenticatedError, UnavailableError, status_error
from canon._responses import Responses
from canon._waiting import Waiter
from canon.v1.service_pb2_grpc import CanonServiceStub
from canon.v1.trace_service_pb2_grpc import TraceServiceStub

_OPTIONS: dict[str, int | str] = {
    "grpc.max_receive_message_length": -1,
    # A build's http_proxy is meant for its downloads.
    "grpc.enable_http_proxy": 0,
    # A new channel must not inherit the back-off of one whose server had died.
    "grpc.use_local_subchannel_pool": 1,
    # Despite its name, this also limits how long connecting may take.
    "grpc.min_reconnect_backoff_ms": 5_000,
    "grpc.keepalive_time_ms": 20_000,
    "grpc.http2.max_pings_without_data": 0,
}

# gRPC has no code for a call that a proxy ended because its replica died, so its messages are the only evidence.
_CUT_OFF = ("No status received", "Stream removed", "Received RST_STREAM")


@dataclass(frozen=True)
class Failure:
    """A call that failed. If the server is only busy, `pushback` is the seconds that it asks the caller to wait."""

    error: StatusError
    pushback: float | None = None

    @property
    def lost_server(self) -> bool:
        return isinstance(self.error, UnavailableError)


class Channel:
    def __init__(self, address: Address, security: Security) -> None:
        self._address = address
        self._security = security
        if security.tls:
            name = {"grpc.ssl_target_name_override": security.server_name} if security.server_name else {}
            self._channel = grpc.secure_channel(address.grpc_target, security.tls, [*_OPTIONS.items(), *name.items()])
        else:
            self._channel = grpc.insecure_channel(address.grpc_target, [*_OPTIONS.items()])
        stubs: list[Any] = [CanonServiceStub, TraceServiceStub]
        self._methods = {name: method for stub in stubs for name, method in vars(stub(self._channel)).items()}

    async def call(self, waiter: Waiter, rpc: str, request: object, timeout: float | None) -> Any:
        """Returns the response, or the list of them if the RPC answers with a stream."""
        method = self._methods[rpc]
        if isinstance(method, grpc.UnaryUnaryMultiCallable):
            return await waiter.call(method, request, timeout=timeout, metadata=self._security.metadata)
        responses = self.start_stream(rpc, request, timeout)
        try:
            return await waiter.run(lambda: list(iter(responses.get, None)))
        finally:
            responses.cancel()

    def start_stream(self, rpc: str, request: object, timeout: float | None = None) -> Responses:
        return Responses(self._methods[rpc](request, timeout=timeout, metadata=self._security.metadata))

    def explain(self, error: grpc.RpcError) -> Failure:
        code, message = error.code().name, error.details() or ""
        # A call that reaches a server while it shuts down is cancelled.
        if code in ("UNAVAILABLE", "CANCELLED") or code in ("UNKNOWN", "INTERNAL") and message.startswith(_CUT_OFF):
            return Failure(UnavailableError(
                f"no answer from the server at {self._address.text}: {message}{self._tls_hint(message)}"))
        if code == "UNAUTHENTICATED" and not self._security.metadata:
            return Failure(UnauthenticatedError(f"{message}; pass Credentials(token=...), or set CANON_TOKEN"))
        pushback = dict(error.trailing_metadata() or ()).get("grpc-retry-pushback-ms", "")
        return Failure(status_error(code, message), int(pushback) / 1000 if pushback.isdigit() else None)

    def close(self) -> None:
        self._channel.close()

    def _tls_hint(self, message: str) -> str:
        """A server that rejects the handshake just closes the connection, so a hint is the best there is."""
        if "failed to connect" not in message or "refused" in message or "No such file" in message:
            return ""
        if self._security.tls:
            return "; check that it uses TLS, that tls_ca vouches for it, and whether it needs another tls_cert"
        return "; if it uses TLS, pass Credentials(tls=True), or set CANON_TLS or CANON_TLS_CA"
