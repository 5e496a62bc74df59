"""Chooses the server, and another when that one is lost."""

import itertools
import os
import random
import threading
from collections.abc import Iterator

from canon._address import Address, parse_replicas
from canon._channel import Channel
from canon._credentials import Credentials, File, Security, read_credentials
from canon._user_server import find_user_server


class Servers:
    """The named replicas, or else the per-user server. Thread-safe."""

    def __init__(self, server: str | None, program: File | None, credentials: Credentials | None) -> None:
        self._program = os.fspath(program or os.environ.get("CANON_PROGRAM") or "canon")
        # The server may have to start again after the caller has changed its folder.
        if os.sep in self._program:
            self._program = os.path.abspath(self._program)
        self._replicas: Iterator[Address] | None = None
        self._security = Security()
        self.count = 1
        if named := server or os.environ.get("CANON_SERVER"):
            replicas = parse_replicas(named)
            self._security = read_credentials(credentials or Credentials(), replicas)
            # Otherwise every client would go to the first replica. The generator is not the one that callers seed.
            random.Random().shuffle(replicas)
            self._replicas = itertools.cycle(replicas)
            self.count = len(replicas)
        self._lock = threading.Lock()
        self._closed = False
        self.current: Channel | None = None

    def connect(self) -> Channel:
        """Returns the current channel, or opens one. That blocks while the per-user server starts."""
        with self._lock:
            if self._closed:
                raise ValueError("the client is closed")
            if not self.current:
                address = next(self._replicas) if self._replicas else find_user_server(self._program)
                self.current = Channel(address, self._security)
            return self.current

    def drop(self, lost: Channel) -> None:
        # The channel stays open until its last call is over, since a server that drains still answers those.
        with self._lock:
            if self.current is lost:
                self.current = None

    def close(self) -> None:
        with self._lock:
            self._closed = True
            channel, self.current = self.current, None
        if channel:
            channel.close()
