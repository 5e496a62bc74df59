"""Server addresses, written as for `canon --server`."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from canon._errors import InvalidArgumentError

_HOST_AND_PORT = re.compile(r"(\[[^,;/@ ]+\]|[^,;/@ :\[\]]+):([0-9]{1,5})")
_LOOPBACK = re.compile(r"localhost|\[::1\]|127(\.(25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])){3}")


@dataclass(frozen=True)
class Address:
    text: str
    grpc_target: str
    host: str

    @property
    def is_on_this_machine(self) -> bool:
        return _LOOPBACK.fullmatch(self.host) is not None


def parse_address(text: str) -> Address:
    if path := re.fullmatch(r"unix:(?://(?=/))?(.+)", text):
        return Address(text, "unix:" + quote(path[1], errors="surrogateescape"), "localhost")
    if (tcp := _HOST_AND_PORT.fullmatch(text)) and int(tcp[2]) <= 65535:
        return Address(text, text, tcp[1])
    raise InvalidArgumentError(f"'{text}' is not an address; write unix:PATH or HOST:PORT")


def parse_replicas(text: str) -> list[Address]:
    """Parses one address, or a comma-separated list."""
    return [parse_address(part.strip()) for part in text.split(",")]
