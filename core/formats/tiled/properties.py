"""Records as Tiled's flat, prefixed properties, and back."""

import json
import re
from collections.abc import Mapping
from typing import Any

from ...errors import TrackwrightError
from ...fields import fields_of
from ...level import Link, Node, Roads, Track, Waypoint
from .. import values
from ..json_text import parse_json
from .model import PREFIX, Colour, Kept, Reference

_NESTED = {
    each.name
    for kind in (Track, Node, Roads, Waypoint, Link)
    for each in fields_of(kind)
    if each.is_part and not each.many
}
_CUSTOM = f"{PREFIX}custom"
_SOURCE = "source_"
_COLOUR = re.compile(r"#([0-9a-fA-F]{2}){3,4}")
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
        elif key in _NESTED and isinstance(value, Mapping):
            flat |= {f"{PREFIX}{key}_{name}": each for name, each in value.items()}
        elif value is not None:
            flat[PREFIX + key] = value
    return flat


def source_record(origin: Mapping[str, Any]) -> dict[str, Any]:
    """A level's origin as `source_x` and the like, since `origin_x` is the map's own corner."""
    flat = to_properties(origin)
    return {_SOURCE + name.removeprefix(PREFIX): value for name, value in flat.items()}


def origin_record(record: Mapping[str, Any]) -> dict[str, Any] | None:
    """The inverse, from the record of the whole map."""
    found = {key.removeprefix(_SOURCE): x for key, x in record.items() if key.startswith(_SOURCE)}
    return found | {"position": [found.get(axis, 0.0) for axis in "xyz"]} if found else None


def _custom(properties: Mapping[str, Any]) -> dict[str, Any]:
    """A typed property for each that Tiled can hold, and one of JSON for all the others."""
    simple = {
        key for key, each in properties.items() if _SIMPLE_NAME.fullmatch(key) and _is_simple(each)
    }
    flat = {f"{_CUSTOM}_{key}": properties[key] for key in simple}
    if others := {key: value for key, value in properties.items() if key not in simple}:
        flat[_CUSTOM] = json.dumps(others)
    return flat


def _is_simple(value: Any) -> bool:
    if isinstance(value, str):
        return not _UNSAFE_TEXT.search(value)
    if isinstance(value, int):
        return abs(value) <= values.LARGEST_INTEGER
    return isinstance(value, float)


def inherit(flat: Mapping[str, Any], earlier: Mapping[str, Any]) -> dict[str, Any]:
    """The properties that replace `earlier`. The artist's stay, and custom ones keep types."""
    theirs = [name for name in earlier if not name.startswith(PREFIX) and name not in flat]
    names = [name for name in earlier if name.startswith(f"{_CUSTOM}_")] + theirs
    if not names:
        return dict(flat)
    given = {name: value for name, value in flat.items() if name.startswith(_CUSTOM)}
    custom = from_properties(given, "an object")["properties"]
    kept = {}
    for name in names:
        if (key := name.removeprefix(f"{_CUSTOM}_")) not in custom:
            continue
        new, old = custom[key], earlier[name]
        if new == old and type(new) is _base(old):
            kept[key] = Kept(name)
        elif _is_simple(new) and _fits(new, old):
            kept[key] = Kept(name, new)
    return {
        **{name: value for name, value in flat.items() if name not in given},
        **_custom({key: value for key, value in custom.items() if key not in kept}),
        **{f"{_CUSTOM}_{key}": each for key, each in kept.items()},
        **{name: Kept(name) for name in theirs if name not in custom},
    }


def _base(value: Any) -> type:
    return {Colour: str, Reference: int}.get(type(value), type(value))


def _fits(new: Any, old: Any) -> bool:
    if isinstance(old, Colour):
        return isinstance(new, str) and bool(_COLOUR.fullmatch(new))
    return type(new) is _base(old)


def field_properties(flat: Mapping[str, Any]) -> dict[str, Any]:
    """Ours, without the custom ones."""
    return {
        name: value
        for name, value in flat.items()
        if name.startswith(PREFIX) and name != _CUSTOM and not name.startswith(f"{_CUSTOM}_")
    }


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
