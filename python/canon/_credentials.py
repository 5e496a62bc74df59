"""How a client proves who it is, and checks which server it talks to."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import grpc

from canon._address import Address
from canon._errors import InvalidArgumentError

File = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Credentials:
    """The counterparts of `canon`'s flags. One that is left out comes from its variable, such as CANON_TLS_CA."""

    tls: bool = False
    tls_ca: File | None = None
    tls_server_name: str | None = None
    tls_cert: File | None = None
    tls_key: File | None = None
    token: str | None = field(default=None, repr=False)
    token_file: File | None = None
    allow_insecure: bool = False


@dataclass(frozen=True)
class Security:
    """Credentials in the form that gRPC takes. The default is neither TLS nor a token."""

    tls: grpc.ChannelCredentials | None = None
    server_name: str = ""
    metadata: tuple[tuple[str, str], ...] = field(default=(), repr=False)


def _read_file(what: str, path: File) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InvalidArgumentError(f"cannot read the {what} '{path}': {error.strerror}") from None


def _read_pem(what: str, path: File | None, variable: str) -> bytes | None:
    path = path or os.environ.get(variable)
    if not path:
        return None
    text = _read_file(what, path)
    if b"-----BEGIN " not in text:
        raise InvalidArgumentError(f"the {what} '{path}' is not a PEM file")
    return text


def _first_token(text: str, origin: str) -> str:
    for number, line in enumerate(map(str.strip, text.removeprefix("\ufeff").split("\n")), 1):
        if line and not line.startswith("#"):
            if not re.fullmatch("[!-~]+", line):
                raise InvalidArgumentError(f"line {number} of {origin} is not a token, which is ASCII without spaces")
            return line
    raise InvalidArgumentError(f"{origin} holds no token")


def _read_token(credentials: Credentials) -> str | None:
    if credentials.token:
        return _first_token(credentials.token, "the argument token")
    if path := credentials.token_file or os.environ.get("CANON_TOKEN_FILE"):
        return _first_token(_read_file("token file", path).decode(errors="replace"), str(path))
    if text := os.environ.get("CANON_TOKEN"):
        return _first_token(text, "CANON_TOKEN")
    return None


def read_credentials(credentials: Credentials, replicas: list[Address]) -> Security:
    authority = _read_pem("certificate authority", credentials.tls_ca, "CANON_TLS_CA")
    certificate = _read_pem("client certificate", credentials.tls_cert, "CANON_TLS_CERT")
    key = _read_pem("client key", credentials.tls_key, "CANON_TLS_KEY")
    if (certificate is None) != (key is None):
        raise InvalidArgumentError("a client certificate (tls_cert) and its key (tls_key) go together")
    server_name = credentials.tls_server_name or os.environ.get("CANON_TLS_SERVER_NAME")
    token = _read_token(credentials)
    metadata = (("authorization", f"Bearer {token}"),) if token else ()

    if credentials.tls or os.environ.get("CANON_TLS") == "1" or authority or certificate or server_name:
        # As for `canon`, the certificates of all replicas name the first.
        first_host = replicas[0].host if len(replicas) > 1 else ""
        return Security(grpc.ssl_channel_credentials(authority, key, certificate), server_name or first_host, metadata)
    for replica in replicas:
        if token and not replica.is_on_this_machine and not credentials.allow_insecure:
            raise InvalidArgumentError(
                f"the token would travel to {replica.text} unencrypted; use TLS, or allow_insecure if that is intended")
    return Security(metadata=metadata)
