"""Turns what a caller has into the bytes and the name that a request needs."""

import os
import re
from pathlib import Path
from typing import Any, Protocol

from canon._errors import InvalidArgumentError


class MlirObject(Protocol):
    """A module or an op of MLIR's Python bindings. Each project ships those under a package name of its own."""

    @property
    def operation(self) -> Any: ...


Source = str | bytes | bytearray | memoryview | os.PathLike[str] | MlirObject

_FILE_NAME = re.compile(r"(?!//)\S{1,4096}\.(mlir|mlirbc|fir|pdl)")


def read_source(source: Source) -> tuple[bytes, str]:
    """Returns the contents and the name, which is empty for all but a file."""
    if isinstance(source, str):
        if _FILE_NAME.fullmatch(source):
            raise InvalidArgumentError(f"a string is taken as MLIR text; to read a file, pass Path({source!r})")
        return source.encode(), ""
    if isinstance(source, (bytes, bytearray, memoryview)):
        return bytes(source), ""
    if isinstance(source, os.PathLike):
        # A name in the API must be UTF-8, and a file's name need not be.
        return Path(source).read_bytes(), os.fsencode(source).decode(errors="replace")
    if hasattr(source, "operation"):
        # The bindings are seldom of the server's version, and text outlasts versions better than bytecode does.
        return source.operation.get_asm(binary=True, enable_debug_info=True), ""
    raise TypeError(f"expected MLIR as a string, bytes, a path or a module, not {type(source).__name__}")
