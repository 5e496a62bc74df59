"""What a run returns, and the error for one that failed."""

from collections.abc import Iterator
from dataclasses import dataclass

from canon._errors import Error
from canon.v1.canonicalize_pb2 import OUTCOME_OK, STREAM_ERROR, STREAM_OUTPUT, CanonicalizeResponse, Outcome, Summary
from canon.v1.diagnostic_pb2 import Diagnostic, Severity
from canon.v1.recovery_pb2 import Recovery

_BYTECODE_MAGIC = b"ML\xefR"


@dataclass(frozen=True, repr=False)
class Result:
    """The answer to one input. Pass it to a trace query in place of a run's id."""

    response: CanonicalizeResponse

    @property
    def output(self) -> bytes:
        """The rewritten module, as text or as bytecode."""
        return self.response.output

    @property
    def text(self) -> str:
        """The rewritten module, as mlir-opt prints it."""
        output = self.output
        if output.startswith(_BYTECODE_MAGIC):
            raise ValueError("the output is bytecode; read `output`, or leave out emit_bytecode")
        return output.decode()

    @property
    def run_id(self) -> str:
        """Empty unless the run was stored."""
        return self.response.run_id

    @property
    def summary(self) -> Summary:
        return self.response.summary

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return list(self.response.diagnostics)

    @property
    def stdout(self) -> bytes:
        """What the passes printed on standard output, apart from the module."""
        return b"".join(each.text for each in self.response.printed if each.stream == STREAM_OUTPUT)

    @property
    def stderr(self) -> bytes:
        """What the passes printed on standard error, and the reports that `flags` asked for."""
        return b"".join(each.text for each in self.response.printed if each.stream == STREAM_ERROR)

    @property
    def files(self) -> dict[str, bytes]:
        """What MLIR wrote for flags such as --mlir-generate-reproducer, by path. None of it is on disk."""
        return {each.path: each.contents for each in self.response.files}

    @property
    def recoveries(self) -> list[Recovery]:
        """The rewrites that went wrong and were left out."""
        return list(self.response.recoveries)

    def __repr__(self) -> str:
        return f"<canon.Result {Outcome.Name(self.response.outcome)}, run {self.run_id or 'not stored'}>"


class RunFailedError(Error):
    """The input is not valid, or a pass failed on it. The message holds the diagnostics."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return "\n".join(line for diagnostic in self.result.diagnostics for line in _describe(diagnostic))


def _describe(diagnostic: Diagnostic) -> Iterator[str]:
    at = diagnostic.location
    place = f"{at.file}:{at.line}:{at.column}" if at.file else at.text or "<unknown>"
    yield f"{place}: {Severity.Name(diagnostic.severity).removeprefix('SEVERITY_').lower()}: {diagnostic.message}"
    if diagnostic.source_line:
        yield diagnostic.source_line
    for note in diagnostic.notes:
        yield from _describe(note)


def checked_result(response: CanonicalizeResponse) -> Result:
    if response.outcome != OUTCOME_OK:
        raise RunFailedError(Result(response))
    return Result(response)
