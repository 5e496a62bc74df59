"""The two ways to wait, which are all that tells Client from AsyncClient.

Everything else is written once, as coroutines that wait through a Waiter. Under the blocking one a coroutine never
suspends, so `finish` can run it without an event loop. gRPC's own asyncio API is not used, because it ties a channel
to one loop.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Protocol, TypeVar, cast

T = TypeVar("T")


class Waiter(Protocol):
    async def sleep(self, seconds: float) -> None: ...

    async def run(self, blocking: Callable[[], T]) -> T: ...

    async def result(self, future: Any) -> Any:
        """Returns the result of a gRPC future."""


class BlockingWaiter:
    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def run(self, blocking: Callable[[], T]) -> T:
        return blocking()

    async def result(self, future: Any) -> Any:
        return future.result()


class AsyncioWaiter:
    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def run(self, blocking: Callable[[], T]) -> T:
        return await asyncio.to_thread(blocking)

    async def result(self, future: Any) -> Any:
        loop = asyncio.get_running_loop()
        done = asyncio.Event()

        def wake(_: object) -> None:
            # A cancelled call may end after its loop has closed.
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(done.set)

        future.add_done_callback(wake)
        await done.wait()
        return future.result()


def finish(work: Awaitable[T]) -> T:
    """Runs a coroutine that waits through a BlockingWaiter."""
    try:
        next(work.__await__())
    except StopIteration as stop:
        return cast(T, stop.value)
    raise AssertionError("a blocking call was suspended")
