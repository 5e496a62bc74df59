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

    async def call(self, method: Any, request: object, **options: object) -> Any:
        """Calls a unary method of a gRPC stub. An interrupt or a cancelled task cancels the call."""


class BlockingWaiter:
    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def run(self, blocking: Callable[[], T]) -> T:
        return blocking()

    async def call(self, method: Any, request: object, **options: object) -> Any:
        return method(request, **options)


class AsyncioWaiter:
    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def run(self, blocking: Callable[[], T]) -> T:
        return await asyncio.to_thread(blocking)

    async def call(self, method: Any, request: object, **options: object) -> Any:
        loop = asyncio.get_running_loop()
        done = asyncio.Event()

        def wake(_: object) -> None:
            # A cancelled call may end after its loop has closed.
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(done.set)

        future = method.future(request, **options)
        future.add_done_callback(wake)
        try:
            await done.wait()
            return future.result()
        finally:
            future.cancel()


def finish(work: Awaitable[T]) -> T:
    """Runs a coroutine that waits through a BlockingWaiter."""
    try:
        next(work.__await__())
    except StopIteration as stop:
        return cast(T, stop.value)
    raise AssertionError("a blocking call was suspended")
