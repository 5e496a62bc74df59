"""Rewrites MLIR through canond, and asks what happened to it.

    with canon.Client() as client:
        result = client.optimize(Path("model.mlir"), "canonicalize,cse")
        print(result.text, client.why(result, 4))

The messages in the answers are those of canon.v1.
"""

from canon._async_client import AsyncClient
from canon._batch import BatchItem
from canon._client import Client
from canon._credentials import Credentials
from canon._errors import (
    DeadlineExceededError,
    Error,
    FailedPreconditionError,
    InvalidArgumentError,
    NotFoundError,
    ResourceExhaustedError,
    StatusError,
    UnauthenticatedError,
    UnavailableError,
)
from canon._options import Options
from canon._result import Result, RunFailedError
from canon._source import Source

__all__ = [
    "AsyncClient",
    "BatchItem",
    "Client",
    "Credentials",
    "DeadlineExceededError",
    "Error",
    "FailedPreconditionError",
    "InvalidArgumentError",
    "NotFoundError",
    "Options",
    "ResourceExhaustedError",
    "Result",
    "RunFailedError",
    "Source",
    "StatusError",
    "UnauthenticatedError",
    "UnavailableError",
]
