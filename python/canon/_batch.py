"""Runs many inputs through one stream, and returns their results in order."""

import itertools
import queue
from collections.abc import AsyncGenerator, Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Generic, TypeVar

import grpc

from canon._channel import Channel, Failure
from canon._connection import Connection
from canon._errors import Error, InvalidArgumentError, ResourceExhaustedError, UnavailableError, status_error
from canon._options import make_request
from canon._result import Result, RunFailedError, checked_result
from canon._retries import Retries
from canon._source import Source
from canon.v1.batch_pb2 import CanonicalizeBatchRequest, CanonicalizeBatchResponse
from canon.v1.canonicalize_pb2 import CanonicalizeRequest

S = TypeVar("S", bound=Source)

# What one input can cause.
ItemError = Error | OSError | TypeError | ValueError

# A batch reads this far ahead of its caller, which keeps the workers busy and the memory bounded.
_WINDOW_ITEMS = 256
_WINDOW_BYTES = 64 << 20

_CODE_NAMES = {code.value[0]: code.name for code in grpc.StatusCode}


@dataclass(frozen=True)
class BatchItem(Generic[S]):
    """One input of a batch, and what came of it."""

    source: S
    _answer: Result | ItemError

    @property
    def error(self) -> ItemError | None:
        """What `optimize` would have raised for this input, if anything."""
        return None if isinstance(self._answer, Result) else self._answer

    def result(self) -> Result:
        """Returns the result, or raises `error`."""
        if isinstance(self._answer, Result):
            return self._answer
        raise self._answer


@dataclass
class _Slot(Generic[S]):
    source: S
    size: int = 0
    answer: Result | ItemError | None = None


class _Stream:
    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.in_flight = 0
        self.refusal: Failure | None = None
        # gRPC writes from this queue on a thread of its own, so sending never blocks.
        self._outbox: queue.SimpleQueue[CanonicalizeBatchRequest | None] = queue.SimpleQueue()
        self._responses = channel.start_stream("CanonicalizeBatch", iter(self._outbox.get, None))

    def send(self, item: CanonicalizeBatchRequest) -> None:
        self.in_flight += 1
        self._outbox.put(item)

    def receive(self) -> CanonicalizeBatchResponse | Failure:
        self.in_flight -= 1
        try:
            response: CanonicalizeBatchResponse | None = self._responses.get()
        except grpc.RpcError as error:
            return self.channel.explain(error)
        return response or Failure(UnavailableError("the server left items unanswered"))

    def close(self) -> None:
        self._responses.cancel()
        self._outbox.put(None)


class Batch(Generic[S]):
    def __init__(self, connection: Connection, template: CanonicalizeRequest, timeout: float | None) -> None:
        self._connection = connection
        self._template = template
        self._timeout = connection.timeout_for(timeout)
        self._ids = map(str, itertools.count())
        self._window: dict[str, _Slot[S]] = {}
        self._window_bytes = 0
        self._unanswered: dict[str, CanonicalizeBatchRequest] = {}
        self._stream: _Stream | None = None
        self._retries = Retries(connection.servers.count)

    async def run(self, sources: Iterable[S]) -> AsyncGenerator[BatchItem[S], None]:
        try:
            for source in sources:
                await self._add(source)
                while len(self._window) >= _WINDOW_ITEMS or self._window_bytes >= _WINDOW_BYTES:
                    yield await self._take_first()
            while self._window:
                yield await self._take_first()
        finally:
            if self._stream:
                self._stream.close()

    async def _add(self, source: S) -> None:
        item_id = next(self._ids)
        slot = self._window[item_id] = _Slot(source)
        try:
            request = await self._connection.waiter.run(lambda: make_request(self._template, source))
        except (OSError, TypeError, ValueError, InvalidArgumentError) as error:
            slot.answer = error
            return
        try:
            slot.size = await self._connection.check_size(request)
        except ResourceExhaustedError as error:
            slot.answer = error
            return
        self._window_bytes += slot.size
        item = self._unanswered[item_id] = CanonicalizeBatchRequest(id=item_id, request=request)
        if self._timeout is not None:
            item.timeout.FromTimedelta(timedelta(seconds=self._timeout))
        if self._stream:
            self._stream.send(item)
        else:
            await self._open_stream()

    async def _take_first(self) -> BatchItem[S]:
        item_id, slot = next(iter(self._window.items()))
        while slot.answer is None:
            await self._receive(self._stream or await self._open_stream())
        del self._window[item_id]
        self._window_bytes -= slot.size
        return BatchItem(slot.source, slot.answer)

    async def _open_stream(self) -> _Stream:
        self._stream = _Stream(await self._connection.channel())
        for item in self._unanswered.values():
            self._stream.send(item)
        return self._stream

    async def _receive(self, stream: _Stream) -> None:
        received = await self._connection.waiter.run(stream.receive)
        if isinstance(received, Failure):
            return await self._start_over(stream, received)
        if not received.error.retryable:
            del self._unanswered[received.id]
            self._window[received.id].answer = _answer_of(received)
            self._retries = Retries(self._connection.servers.count)
        else:
            stream.refusal = Failure(ResourceExhaustedError(received.error.message), pushback=0)
        # The items that a busy server refused are sent again together, once the others are answered.
        if stream.refusal and not stream.in_flight:
            await self._start_over(stream, stream.refusal)

    async def _start_over(self, stream: _Stream, failure: Failure) -> None:
        stream.close()
        self._stream = None
        await self._connection.recover(stream.channel, failure, self._retries)


def _answer_of(received: CanonicalizeBatchResponse) -> Result | Error:
    if received.HasField("error"):
        return status_error(_CODE_NAMES[received.error.code], received.error.message)
    try:
        return checked_result(received.response)
    except RunFailedError as error:
        return error
