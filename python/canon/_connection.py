"""Sends calls, and sends them again if their server is lost or busy."""

from collections.abc import AsyncIterator
from typing import Any

import grpc

from canon._channel import Channel, Failure
from canon._errors import ResourceExhaustedError
from canon._retries import Retries
from canon._servers import Servers
from canon._waiting import Waiter
from canon.v1.canonicalize_pb2 import CanonicalizeRequest
from canon.v1.service_pb2 import GetServerInfoRequest

# Past this size it pays to ask for the server's limit before sending.
_LARGE_INPUT_BYTES = 1 << 20
# gRPC's clock overflows on a deadline that is centuries away.
_LONGEST_TIMEOUT = 365 * 24 * 3600


class Connection:
    def __init__(self, servers: Servers, waiter: Waiter, timeout: float | None) -> None:
        self.servers = servers
        self.waiter = waiter
        self._timeout = timeout

    def timeout_for(self, own: float | None) -> float | None:
        """Returns the seconds that a call has, given its own timeout."""
        timeout = self._timeout if own is None else own
        if timeout is not None and not timeout > 0:
            raise ValueError(f"a timeout must be more than 0 seconds, not {timeout}")
        return None if timeout is None else min(timeout, _LONGEST_TIMEOUT)

    async def channel(self) -> Channel:
        if channel := self.servers.current:
            return channel
        return await self.waiter.run(self.servers.connect)

    async def recover(self, channel: Channel, failure: Failure, retries: Retries) -> None:
        """Returns when it is time for another attempt, or raises the failure's error."""
        if failure.lost_server:
            await self.waiter.run(lambda: self.servers.drop(channel))
        await self.waiter.sleep(retries.wait_after(failure))

    async def call(self, rpc: str, request: object, timeout: float | None = None) -> Any:
        retries = Retries(self.servers.count, self.timeout_for(timeout))
        while True:
            channel = await self.channel()
            try:
                return await channel.call(self.waiter, rpc, request, retries.time_left())
            except grpc.RpcError as error:
                failure = channel.explain(error)
            except KeyboardInterrupt:
                # An interrupt inside gRPC can leave the channel's lock held, on which later calls would hang.
                self.servers.drop(channel)
                raise
            await self.recover(channel, failure, retries)

    async def all_pages(self, rpc: str, request: Any) -> Any:
        """Returns the pages of a list as one, for a response that holds more than its items."""
        whole = await self.call(rpc, request)
        while whole.next_page_token:
            request.page_token, whole.next_page_token = whole.next_page_token, ""
            whole.MergeFrom(await self.call(rpc, request))
        return whole

    async def items(self, rpc: str, request: Any, field: str) -> AsyncIterator[Any]:
        """Yields the items that the pages of a list hold in `field`."""
        while True:
            page = await self.call(rpc, request)
            for item in getattr(page, field):
                yield item
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    async def check_size(self, request: CanonicalizeRequest) -> int:
        """Returns the size of the input. It refuses one that is too large, for which gRPC would end a whole batch."""
        attachments = (*request.transform_scripts, *request.pdl_patterns)
        size = len(request.input) + sum(len(each.contents) for each in attachments)
        size += sum(len(each.contents) for each in request.files)
        if size > _LARGE_INPUT_BYTES:
            limit = (await self.call("GetServerInfo", GetServerInfoRequest())).limits.max_input_bytes
            if size > limit:
                raise ResourceExhaustedError(
                    f"the input has {size} bytes, and the server's --max-input-bytes is {limit}")
        return size
