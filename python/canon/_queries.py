"""Turns the arguments of trace queries into fields, and joins answers that a page's end cut in two."""

import os
from collections.abc import AsyncIterator, Mapping
from datetime import datetime, timezone
from typing import Literal, TypedDict, TypeVar

from canon._enums import enum_value
from canon._errors import NotFoundError
from canon._result import Result
from canon.v1.canonicalize_pb2 import Outcome
from canon.v1.run_pb2 import RunFilter
from canon.v1.trace_pb2 import Step
from canon.v1.trace_service_pb2 import Ancestry, Descent

# A result, a run's id, or "last".
Run = Result | str

# A line, or a source location such as "model.py:12" or the name in a named location.
Target = int | str

StepKindWord = Literal[
    "pattern", "fold", "dead-op", "constant-merge", "constant-hoist", "region-simplify", "cse", "pass", "commit"]

Answer = TypeVar("Answer", Ancestry, Descent)


class RunSelection(TypedDict, total=False):
    """The keyword arguments that select runs, as the fields of RunFilter do."""

    labels: Mapping[str, str]
    file: str | os.PathLike[str]
    since: datetime
    until: datetime
    outcome: str
    pattern: str


def run_id_of(run: Run) -> str:
    if isinstance(run, str):
        return run
    if not run.run_id:
        raise NotFoundError(f"the run was not stored: {run.response.trace.not_stored_reason or 'tracing was off'}")
    return run.run_id


def make_run_filter(selection: RunSelection) -> RunFilter:
    if unknown := selection.keys() - RunSelection.__annotations__.keys():
        raise TypeError(f"runs are selected by {', '.join(RunSelection.__annotations__)}, and not by {min(unknown)}")
    run_filter = RunFilter(
        labels=selection.get("labels"),
        file=os.fspath(selection.get("file", "")),
        outcome=enum_value(Outcome.DESCRIPTOR, "outcome", selection.get("outcome")),
        pattern=selection.get("pattern", ""),
    )
    # Python takes a time without a zone as local, and Protocol Buffers would take it as UTC.
    if since := selection.get("since"):
        run_filter.since.FromDatetime(since.astimezone(timezone.utc))
    if until := selection.get("until"):
        run_filter.until.FromDatetime(until.astimezone(timezone.utc))
    return run_filter


async def join_answers(parts: AsyncIterator[Answer]) -> list[Answer]:
    answers: list[Answer] = []
    async for part in parts:
        if answers and answers[-1].op.id == part.op.id:
            part.ClearField("op")
            answers[-1].MergeFrom(part)
        else:
            answers.append(part)
    return answers


async def join_steps(parts: AsyncIterator[Step]) -> AsyncIterator[Step]:
    """A step with very many ops is spread over pages."""
    step = None
    async for part in parts:
        if step and step.number == part.number:
            for name in ("created", "modified", "replaced", "erased"):
                getattr(step, name).extend(getattr(part, name))
            continue
        if step:
            yield step
        step = part
    if step:
        yield step
