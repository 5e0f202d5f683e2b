"""Records as Tiled's flat, prefixed properties, and back."""

import json
import re
from collections.abc import Mapping
from typing import Any

from ..errors import TrackwrightError
from . import values
from .json_text import parse_json
from .tiled import PREFIX

_NESTED = ("branch", "vehicle")
_CUSTOM = f"{PREFIX}custom"
_SIMPLE_NAME = re.compile(r"\w+( \w+)*")
# XML cannot hold these, or Tiled and its readers do not give them back.
_UNSAFE_TEXT = re.compile(r"\A\s|\s\Z|\A\Z|[\x00-\x08\x0b-\x1f\x85\ud800-\udfff\ufffe\uffff]")


def to_properties(record: Mapping[str, Any]) -> dict[str, Any]:
    """A branch's mode becomes `tw_branch_mode`, and a position `tw_x`, `tw_y` and `tw_z`."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if key == "position":
            flat |= {PREFIX + axis: each for axis, each in zip("xyz", value, strict=True)}
        elif key == "properties":
            flat |= _custom(value)
        elif key in _NESTED:
            flat |= {f"{PREFIX}{key}_{name}": each for name, each in value.items()}
        elif value is not None:
            flat[PREFIX + key] = value
    return flat


def _custom(properties: Mapping[str, Any]) -> dict[str, Any]:
    """A typed property for each that Tiled can hold, and one of JSON for all the others."""
    simple = {key for key, value in properties.items() if _is_simple(key, value)}
    flat = {f"{_CUSTOM}_{key}": properties[key] for key in simple}
    if others := {key: value for key, value in properties.items() if key not in simple}:
        flat[_CUSTOM] = json.dumps(others)
    return flat


def _is_simple(name: str, value: Any) -> bool:
    if not _SIMPLE_NAME.fullmatch(name):
        return False
    if isinstance(value, str):
        return not _UNSAFE_TEXT.search(value)
    if isinstance(value, int):
        return abs(value) <= values.LARGEST_INTEGER
    return isinstance(value, float)


def from_properties(flat: Mapping[str, Any], owner: str) -> dict[str, Any]:
    """The inverse, but for the position. A property without our prefix is a custom one."""
    record: dict[str, Any] = {}
    nested: dict[str, dict[str, Any]] = {}
    custom = _parse_custom(flat[_CUSTOM], owner) if _CUSTOM in flat else {}
    for name, value in flat.items():
        key = name.removeprefix(PREFIX)
        group, _, inner = key.partition("_")
        if key == name or name.startswith(f"{_CUSTOM}_"):
            custom[name.removeprefix(f"{_CUSTOM}_")] = value
        elif group in _NESTED:
            nested.setdefault(group, {})[inner] = value
        elif name != _CUSTOM:
            record[key] = value
    return record | nested | {"properties": custom}


def _parse_custom(text: Any, owner: str) -> dict[str, Any]:
    where = f"{_CUSTOM} of {owner}"
    data = values.text(text, where).encode("utf-8", "replace")
    try:
        parsed = parse_json(data)
    except TrackwrightError as error:
        raise TrackwrightError(f"in {where}, {error}") from None
    return values.mapping(parsed, where)
