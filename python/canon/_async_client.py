"""The client for asyncio. Client has the same methods, and takes them from here."""

from __future__ import annotations

import os
from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import aclosing
from typing import TYPE_CHECKING, Literal

from canon._batch import Batch, BatchItem, S
from canon._connection import Connection
from canon._credentials import Credentials, File
from canon._enums import enum_value
from canon._options import Options, make_request, make_template
from canon._queries import Run, RunSelection, StepKindWord, Target, join_answers, join_steps, make_run_filter, run_id_of
from canon._result import Result, checked_result
from canon._servers import Servers
from canon._source import Source
from canon._waiting import AsyncioWaiter
from canon.v1 import trace_service_pb2 as traces
from canon.v1.builds_pb2 import CompareBuildsRequest, CompareBuildsResponse, GetCoverageRequest, GetCoverageResponse
from canon.v1.patterns_pb2 import DescribeFlagsRequest, Flag, ListPassesRequest, ListPatternsRequest, Pass, Pattern
from canon.v1.run_pb2 import PatternCount, RunInfo
from canon.v1.service_pb2 import GetServerInfoRequest, GetServerInfoResponse
from canon.v1.trace_pb2 import Attempt, Fusion, Step, StepKind

if TYPE_CHECKING:
    from typing_extensions import Unpack


class AsyncClient:
    """A client of canond for asyncio. Tasks, threads and event loops may share one. It connects on its first call.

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
        self._connection = Connection(Servers(server, program, credentials), AsyncioWaiter(), timeout)

    async def __aenter__(self) -> AsyncClient:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Ends the connection and its calls. The server keeps running."""
        await self._connection.waiter.run(self._connection.servers.close)

    async def optimize(
        self, source: Source, passes: str | None = None, *, timeout: float | None = None, **options: Unpack[Options]
    ) -> Result:
        """Runs `passes` on MLIR text, bytecode, a path or a module of MLIR's bindings. The default is "canonicalize".

        `passes` is a list such as "inline,cse", or a pipeline as mlir-opt's --pass-pipeline takes it. An input that is
        not valid, or a pass that fails, raises RunFailedError.
        """
        request = await self._connection.waiter.run(lambda: make_request(make_template(passes, options), source))
        await self._connection.check_size(request)
        return checked_result(await self._connection.call("Canonicalize", request, timeout))

    async def batch(
        self,
        sources: Iterable[S],
        passes: str | None = None,
        *,
        timeout: float | None = None,
        **options: Unpack[Options],
    ) -> AsyncGenerator[BatchItem[S], None]:
        """Optimizes many inputs at once, and yields an item for each, in order. A bad input fails only its item.

        `timeout` is for each input, from when it has a worker.
        """
        if isinstance(sources, (str, bytes, os.PathLike)):
            raise TypeError("batch takes a list or another iterable of inputs; for one input, call optimize")
        template = await self._connection.waiter.run(lambda: make_template(passes, options))
        async with aclosing(Batch[S](self._connection, template, timeout).run(sources)) as items:
            async for item in items:
                yield item

    async def list_passes(self) -> list[Pass]:
        """Returns the passes that a pipeline may name."""
        return [each async for each in self._connection.items("ListPasses", ListPassesRequest(), "passes")]

    async def describe_flags(self, *names: str) -> list[Flag]:
        """Says of each name, such as "mlir-timing", whether it is a pass, goes into `flags`, or is denied."""
        return list((await self._connection.call("DescribeFlags", DescribeFlagsRequest(names=names))).flags)

    async def list_patterns(self, *entries: str) -> list[Pattern]:
        """Returns the canonicalization patterns, or those that entries such as "op:arith.addi" select."""
        request = ListPatternsRequest(filter=entries)
        return [each async for each in self._connection.items("ListPatterns", request, "patterns")]

    async def get_server_info(self) -> GetServerInfoResponse:
        """Returns the server's versions, dialects and limits."""
        info: GetServerInfoResponse = await self._connection.call("GetServerInfo", GetServerInfoRequest())
        return info

    async def list_runs(self, **selection: Unpack[RunSelection]) -> AsyncGenerator[RunInfo, None]:
        """Yields the stored runs, the newest first."""
        request = traces.ListRunsRequest(filter=make_run_filter(selection))
        async for run in self._connection.items("ListRuns", request, "runs"):
            yield run

    async def get_run(self, run: Run) -> traces.GetRunResponse:
        """Returns the facts about a run, with its diagnostics, recoveries and profile."""
        request = traces.GetRunRequest(run_id=run_id_of(run))
        response: traces.GetRunResponse = await self._connection.call("GetRun", request)
        return response

    async def list_steps(
        self,
        run: Run,
        *,
        pattern: str = "",
        kind: StepKindWord | None = None,
        op: str = "",
        location: Target = "",
        number: int = 0,
        include_diffs: bool = False,
        include_ir: bool = False,
    ) -> AsyncGenerator[Step, None]:
        """Yields a run's steps in order, or those that pass the fields of a StepFilter."""
        step_filter = traces.StepFilter(
            pattern=pattern, kind=enum_value(StepKind.DESCRIPTOR, "kind", kind), op=op, location=str(location),
            number=number)
        request = traces.ListStepsRequest(
            run_id=await self._pin(run), filter=step_filter, include_diffs=include_diffs, include_ir=include_ir)
        async for step in join_steps(self._connection.items("ListSteps", request, "steps")):
            yield step

    async def list_fusions(self, run: Run) -> AsyncGenerator[Fusion, None]:
        """Yields the output ops that stand for several input ops, or that lost their location."""
        request = traces.ListFusionsRequest(run_id=await self._pin(run))
        async for fusion in self._connection.items("ListFusions", request, "fusions"):
            yield fusion

    async def why(self, run: Run, target: Target) -> list[traces.Ancestry]:
        """Tells which steps and input ops produced the ops at a line of the output, or for a source location."""
        request = traces.WhyRequest(run_id=await self._pin(run), target=str(target))
        return await join_answers(self._connection.items("Why", request, "ancestries"))

    async def fate(self, run: Run, target: Target) -> list[traces.Descent]:
        """Tells what became of the ops at a line of the input, or at a source location."""
        request = traces.FateRequest(run_id=await self._pin(run), target=str(target))
        return await join_answers(self._connection.items("Fate", request, "descents"))

    async def why_not(self, run: Run, target: Target, *, pattern: str = "") -> list[Attempt]:
        """Tells which patterns were tried on the ops at a line of the input, and what came of each."""
        request = traces.WhyNotRequest(run_id=await self._pin(run), target=str(target), pattern=pattern)
        return [each async for each in self._connection.items("WhyNot", request, "attempts")]

    async def get_pattern_stats(self, **selection: Unpack[RunSelection]) -> list[PatternCount]:
        """Counts steps by pattern across runs, the most frequent first."""
        request = traces.GetPatternStatsRequest(filter=make_run_filter(selection))
        return [each async for each in self._connection.items("GetPatternStats", request, "patterns")]

    async def diff_runs(self, first: Run, second: Run) -> traces.DiffRunsResponse:
        """Finds where two runs part ways."""
        request = traces.DiffRunsRequest(first_run_id=run_id_of(first), second_run_id=run_id_of(second))
        response: traces.DiffRunsResponse = await self._connection.call("DiffRuns", request)
        return response

    async def compare_builds(self, base: RunSelection, new: RunSelection) -> CompareBuildsResponse:
        """Finds the files whose output differs between two builds, each selected as in {"labels": {"build": "41"}}."""
        request = CompareBuildsRequest(base=make_run_filter(base), new=make_run_filter(new))
        response: CompareBuildsResponse = await self._connection.all_pages("CompareBuilds", request)
        return response

    async def coverage(self, **selection: Unpack[RunSelection]) -> GetCoverageResponse:
        """Tells which patterns fired across runs, which were only tried, and which were never tried."""
        request = GetCoverageRequest(filter=make_run_filter(selection))
        response: GetCoverageResponse = await self._connection.all_pages("GetCoverage", request)
        return response

    async def export_run(
        self, run: Run, format: Literal["json", "perfetto", "html"] = "json", *, reproducible: bool = False
    ) -> bytes:
        """Returns a whole run as one document."""
        request = traces.ExportRunRequest(
            run_id=run_id_of(run), format=enum_value(traces.ExportFormat.DESCRIPTOR, "format", format),
            reproducible=reproducible)
        pieces: Sequence[traces.ExportRunResponse] = await self._connection.call("ExportRun", request)
        return b"".join(piece.data for piece in pieces)

    async def _pin(self, run: Run) -> str:
        """Returns the run's own id, since "last" may be another run by the next page."""
        return (await self.get_run(run)).run.run_id if run == "last" else run_id_of(run)
