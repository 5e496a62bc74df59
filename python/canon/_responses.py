"""Reads the responses of a streaming call on a thread of its own.

If Ctrl-C reaches a thread that is inside gRPC's iterator, a lock can stay held, and the whole channel then hangs.
So the caller's thread waits on a queue instead.
"""

import queue
import sys
import threading
from typing import Any

import grpc


class Responses:
    def __init__(self, call: Any) -> None:
        self._call = call
        self._inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._read, name="canon-responses", daemon=True).start()

    def get(self) -> Any:
        """Waits for the next response. After the last it returns None, or raises the call's error."""
        received = self._inbox.get()
        if isinstance(received, grpc.RpcError):
            raise received
        return received

    def cancel(self) -> None:
        # At exit, gRPC's threads are frozen, and one of them may hold the call's lock.
        if not sys.is_finalizing():
            self._call.cancel()

    def _read(self) -> None:
        try:
            for response in self._call:
                self._inbox.put(response)
        except grpc.RpcError as error:
            self._inbox.put(error)
        finally:
            self._inbox.put(None)
