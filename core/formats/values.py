"""Checking the type of a value from a file. `where` is its path, for the error."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NoReturn

from .. import inputs
from ..errors import TrackwrightError
from .limits import MOST_DEPTH, limit

LARGEST_INTEGER = 2**31 - 1
"""Blender and Tiled hold 32 bits."""
_MOST_PIXELS = 1e12
_PROPERTY_DEPTH = MOST_DEPTH - 5  # A node's properties lie five levels down in level JSON.


def refuse(value: Any, where: str, need: str) -> NoReturn:
    if value is None:
        raise TrackwrightError(f"{where} is missing; it must be {need}")
    if isinstance(value, list):
        found = f"a list of {len(value)}"
    elif isinstance(value, dict):
        found = "an object"
    else:
        try:
            found = json.dumps(value, default=repr)
        except (TypeError, ValueError):
            found = inputs.shown(value)
    raise TrackwrightError(f"{where} must be {need}, not {found:.60}")


def parse_number(text: str) -> Any:
    """The number that the text spells, or else the text, for a check to refuse by name."""
    with suppress(ValueError):
        return int(text) if text.lstrip("-").isdecimal() else float(text)
    return text


def number(value: Any, where: str) -> float:
    if (type(value) is float and math.isfinite(value)) or (
        type(value) is int and abs(value) < 1e308
    ):
        return float(value)
    refuse(value, where, "a finite number")


def integer(value: Any, where: str) -> int:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if not is_number or not abs(value) <= LARGEST_INTEGER or value % 1:
        refuse(value, where, "a whole number of 32 bits")
    return int(value)


def pixels(record: dict[str, Any], key: str, where: str) -> float:
    """A measure on a Tiled map, which is 0 where the record leaves it out."""
    value = record.get(key, 0.0)
    if type(value) not in (int, float) or not abs(value) <= _MOST_PIXELS:
        refuse(value, f"{key} of {where}", "a finite number of pixels")
    return float(value)


def flag(value: Any, where: str) -> bool:
    return value if isinstance(value, bool) else refuse(value, where, "true or false")


def text(value: Any, where: str) -> str:
    return value if isinstance(value, str) else refuse(value, where, "text")


def choice(options: tuple[str, ...], value: Any, where: str) -> Any:
    known = isinstance(value, str) and value in options
    return value if known else refuse(value, where, f"one of {', '.join(options)}")


def listing(value: Any, where: str) -> list[Any]:
    return value if isinstance(value, list) else refuse(value, where, "a list")


def mapping(value: Any, where: str) -> dict[str, Any]:
    return value if isinstance(value, dict) else refuse(value, where, "an object")


def plain(value: Any, where: str, depth: int = 1) -> Any:
    """A custom property as JSON holds it, with its keys sorted."""
    if isinstance(value, float):
        return number(float(value), where)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str.__str__(value)  # The text alone, whatever its class.
    if isinstance(value, int):
        return int(value)
    limit(depth, _PROPERTY_DEPTH, "levels of nesting in custom properties")
    if isinstance(value, Mapping):
        keys = sorted(text(key, f"a key of {where}") for key in value)
        return {key: plain(value[key], f"{where}[{key[:40]!r}]", depth + 1) for key in keys}
    if isinstance(value, list | tuple):
        return [plain(each, f"{where}[{i}]", depth + 1) for i, each in enumerate(value)]
    refuse(value, where, "text, a number, true or false, a list or a mapping")
