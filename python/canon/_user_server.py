"""Finds the per-user server by asking `canon`, which alone knows its socket and how to start it."""

import os
import re
import subprocess

from canon._address import Address, parse_address
from canon._errors import UnavailableError

# With these, `canon` would name another server, or a local one that ends with it.
_OTHER_SERVERS = ("CANON_SERVER", "CANON_LOCAL", "CANON_FALLBACK_LOCAL")


def find_user_server(program: str) -> Address:
    """Starts the server if none is running, or if the running one is of another build."""
    environment = {name: value for name, value in os.environ.items() if name not in _OTHER_SERVERS}
    try:
        status = subprocess.run([program, "status"], stdin=subprocess.DEVNULL, capture_output=True, env=environment)
    except OSError as error:
        raise UnavailableError(
            f"cannot run '{program}', which starts the server: {error.strerror}; put canon on PATH, "
            "set CANON_PROGRAM to its path, or set CANON_SERVER to a running server's address") from None
    found = re.search(rb"^server +(unix:.+)$", status.stdout, re.MULTILINE)
    if not found:
        reason = status.stderr.decode(errors="replace").strip() or f"it exited with status {status.returncode}"
        raise UnavailableError(f"'{program} status' named no server: {reason}")
    return parse_address(os.fsdecode(found[1]))
