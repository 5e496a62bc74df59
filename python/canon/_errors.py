"""The errors that stand for gRPC's statuses."""


class Error(Exception):
    """The base of this package's errors."""


class StatusError(Error):
    """A request got no answer. `code` names the gRPC status, such as "DATA_LOSS"."""

    code = "UNKNOWN"


class InvalidArgumentError(StatusError):
    """An option, a pass, an address or a credential is wrong."""

    code = "INVALID_ARGUMENT"


class NotFoundError(StatusError):
    """There is no such run, or no op at that line or location."""

    code = "NOT_FOUND"


class ResourceExhaustedError(StatusError):
    """The request is past one of the server's limits, or the server stayed busy."""

    code = "RESOURCE_EXHAUSTED"


class FailedPreconditionError(StatusError):
    """The store cannot be used, or a replay gives another result."""

    code = "FAILED_PRECONDITION"


class UnauthenticatedError(StatusError):
    """The token is missing or wrong."""

    code = "UNAUTHENTICATED"


class DeadlineExceededError(StatusError):
    """The timeout passed, or else the server's default deadline."""

    code = "DEADLINE_EXCEEDED"


class UnavailableError(StatusError):
    """The server cannot be reached or started."""

    code = "UNAVAILABLE"


_BY_CODE = {error.code: error for error in StatusError.__subclasses__()}


def status_error(code: str, message: str) -> StatusError:
    error = _BY_CODE.get(code, StatusError)(message)
    error.code = code
    return error
