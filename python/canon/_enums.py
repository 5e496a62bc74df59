"""Lets a caller write an enum's value as the command line does: "only-expected", without the prefix."""

from typing import Any

from google.protobuf.descriptor import EnumDescriptor

from canon._errors import InvalidArgumentError


def enum_value(enum: EnumDescriptor, argument: str, word: str | None) -> Any:
    """Returns the value for `word`, and the unspecified one for None."""
    if word is None:
        return 0
    unspecified, *values = enum.values
    prefix = unspecified.name.removesuffix("UNSPECIFIED")
    numbers = {value.name.removeprefix(prefix).lower().replace("_", "-"): value.number for value in values}
    if word not in numbers:
        raise InvalidArgumentError(f"{argument} is one of {', '.join(numbers)}, and not {word!r}")
    return numbers[word]
