"""The options of a run, and the request that they make."""

import difflib
import os
from collections.abc import Mapping, MutableMapping, MutableSequence, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

from canon._enums import enum_value
from canon._errors import InvalidArgumentError
from canon._source import Source, read_source
from canon.v1.canonicalize_pb2 import Attachment, CanonicalizeRequest, File


class Options(TypedDict, total=False):
    """The keyword arguments of `optimize` and `batch`. One that is left out has mlir-opt's default.

    Each sets the field of its name in CanonicalizeRequest or in one of its groups of options, which document it.
    """

    input_name: str
    labels: Mapping[str, str]
    bypass_cache: bool
    transform_scripts: Sequence[Source]
    pdl_patterns: Sequence[Source]
    flags: Sequence[str]
    files: Sequence[str | os.PathLike[str]]

    allow_unregistered_dialects: bool
    split_marker: str
    verify_diagnostics: Literal["all", "only-expected"]

    max_iterations: int
    max_num_rewrites: int
    top_down: bool
    region_simplify: Literal["disabled", "normal", "aggressive"]
    test_convergence: bool
    enable_patterns: Sequence[str]
    disable_patterns: Sequence[str]
    fold: bool
    cse_constants: bool
    cse_between_iterations: bool
    stop_after_step: int
    strict: bool
    check_rewrites: Literal["warn", "error", "skip"]

    emit_bytecode: bool
    print_debuginfo: bool
    print_local_scope: bool
    print_op_generic: bool
    elide_elementsattrs_if_larger: int
    elide_resource_strings_if_larger: int
    output_split_marker: str
    locations: Literal["upstream", "fused"]

    trace: bool
    profile_patterns: bool


def _find_field(request: CanonicalizeRequest, option: str) -> tuple[Any, str]:
    """Returns the message that holds an option, and the name of its field there."""
    if option == "output_split_marker":
        return request.output_options, "split_marker"
    if option == "trace":
        return request.trace_options, "enabled"
    groups: list[Any] = [request, request.input_options, request.config, request.output_options, request.trace_options]
    return next(group for group in groups if option in group.DESCRIPTOR.fields_by_name), option


def _attachment(source: Source) -> Attachment:
    contents, name = read_source(source)
    return Attachment(name=name, contents=contents)


def _file(path: str | os.PathLike[str]) -> File:
    return File(path=os.fspath(path), contents=Path(path).read_bytes())


def _set_option(request: CanonicalizeRequest, option: str, value: Any) -> None:
    message, name = _find_field(request, option)
    field = message.DESCRIPTOR.fields_by_name[name]
    current = getattr(message, name)
    if isinstance(current, MutableMapping):
        current.update(value)
    elif isinstance(current, MutableSequence):
        # A lone string is a sequence too, and would be taken apart into its letters.
        if isinstance(value, (str, bytes)):
            raise TypeError("it takes a list")
        if field.message_type is Attachment.DESCRIPTOR:
            value = map(_attachment, value)
        elif field.message_type is File.DESCRIPTOR:
            value = map(_file, value)
        current.extend(value)
    else:
        setattr(message, name, enum_value(field.enum_type, option, value) if field.enum_type else value)


def make_template(passes: str | None, options: Mapping[str, object]) -> CanonicalizeRequest:
    """Returns a request without an input. It reads the files of the attachments."""
    if not isinstance(passes, str | None):
        raise TypeError(f"passes is a string such as 'canonicalize,cse', not {type(passes).__name__}")
    if passes == "":
        raise InvalidArgumentError("passes is empty; to run no pass, leave it out and set max_iterations=0")
    request = CanonicalizeRequest(pass_pipeline=passes or "")
    # They cost time on a large module, and list_fusions gets them from the stored run.
    request.trace_options.omit_fusions = True
    for option, value in options.items():
        if option not in Options.__annotations__:
            close = difflib.get_close_matches(option, Options.__annotations__, n=1, cutoff=0.8)
            raise TypeError(f"there is no option {option}" + (f"; did you mean {close[0]}?" if close else ""))
        try:
            _set_option(request, option, value)
        except (TypeError, ValueError) as error:
            raise TypeError(f"the option {option} is wrong: {error}") from None
    return request


def make_request(template: CanonicalizeRequest, source: Source) -> CanonicalizeRequest:
    contents, name = read_source(source)
    request = CanonicalizeRequest(input=contents, input_name=name)
    request.MergeFrom(template)
    return request
