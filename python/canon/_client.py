"""The blocking client. Its methods are AsyncClient's, so the two cannot drift apart."""

import functools
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from typing import Concatenate, ParamSpec, TypeVar

from canon._async_client import AsyncClient
from canon._credentials import Credentials, File
from canon._waiting import BlockingWaiter, finish

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(method: Callable[Concatenate[AsyncClient, P], Awaitable[T]]) -> Callable[Concatenate["Client", P], T]:
    @functools.wraps(method)
    def call(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return finish(method(self._inner, *args, **kwargs))

    return call


def _blocking_generator(
    method: Callable[Concatenate[AsyncClient, P], AsyncGenerator[T, None]]
) -> Callable[Concatenate["Client", P], Generator[T, None, None]]:
    @functools.wraps(method)
    def call(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> Generator[T, None, None]:
        items = method(self._inner, *args, **kwargs)
        try:
            while True:
                yield finish(anext(items))
        except StopAsyncIteration:
            return
        finally:
            finish(items.aclose())

    return call


class Client:
    """A client of canond. Threads may share one. It connects on its first call.

    `server` is an address or a comma-separated list, by default CANON_SERVER. Without either, `program` finds or
    starts the per-user server; it is by default CANON_PROGRAM, or else `canon` on PATH. `timeout` is the seconds that
    each call may take, by default the server's deadline.
    """

    def __init__(
        self,
        server: str | None = None,
        *,
        program: File | None = None,
        credentials: Credentials | None = None,
        timeout: float | None = None,
    ) -> None:
        self._inner = AsyncClient(server, program=program, credentials=credentials, timeout=timeout)
        self._inner._connection.waiter = BlockingWaiter()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    close = _blocking(AsyncClient.close)
    optimize = _blocking(AsyncClient.optimize)
    batch = _blocking_generator(AsyncClient.batch)
    list_passes = _blocking(AsyncClient.list_passes)
    describe_flags = _blocking(AsyncClient.describe_flags)
    list_patterns = _blocking(AsyncClient.list_patterns)
    get_server_info = _blocking(AsyncClient.get_server_info)
    list_runs = _blocking_generator(AsyncClient.list_runs)
    get_run = _blocking(AsyncClient.get_run)
    list_steps = _blocking_generator(AsyncClient.list_steps)
    list_fusions = _blocking_generator(AsyncClient.list_fusions)
    why = _blocking(AsyncClient.why)
    fate = _blocking(AsyncClient.fate)
    why_not = _blocking(AsyncClient.why_not)
    get_pattern_stats = _blocking(AsyncClient.get_pattern_stats)
    diff_runs = _blocking(AsyncClient.diff_runs)
    compare_builds = _blocking(AsyncClient.compare_builds)
    coverage = _blocking(AsyncClient.coverage)
    export_run = _blocking(AsyncClient.export_run)
