"""Finding the values of a level that are not of the type that its dataclasses state.

Only a program can make such a level, as with a position of two numbers. Whether a value of the
right type is in range is for the checks of tracks and roads.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields, is_dataclass, replace
from functools import cache, partial
from operator import attrgetter
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from . import inputs
from .diagnostics import Finding
from .errors import TrackwrightError
from .level import Branch, Level, Node, Properties, Roads, Track, Vec3

T = TypeVar("T")

_NOWHERE = (math.nan, math.nan, math.nan)


@dataclass(frozen=True, slots=True)
class _Rule:
    need: str
    fits: Callable[[Any], bool]
    plain: frozenset[type] = frozenset()
    """The types that need no closer look."""
    convert: Callable[[Any], Any] = lambda value: value
    """For a value that fits, and is of no plain type."""
    kind: Any = None
    """The dataclass of a part, or of each of a sequence of parts."""


def well_formed(part: T, kind: type[T]) -> tuple[T, list[Finding]]:
    """A track or roads that are safe to compile, and a `bad_value` for each change that took.

    A faulty value gives way to its default, and a part with no usable id is left out. Of a level,
    only the outermost layer is looked at, since its tracks and roads each report their own.
    """
    inputs.require(part, kind, f"The {kind.__name__.lower()}")
    found: list[Finding] = []
    (mended,) = _mend(kind, [part], lambda _: "", found)
    return mended, found


def refuse_malformed(level: Level) -> None:
    """Raise unless every value in the level has the right type. It may still have errors."""
    level, found = well_formed(level, Level)
    for track in level.tracks:
        found += well_formed(track, Track)[1]
    found += well_formed(level.roads, Roads)[1]
    if found:
        raise TrackwrightError(found[0][2])


def _mend(
    kind: Any,
    parts: list[Any],
    place: Callable[[int], str],
    found: list[Finding],
    owner: Any = None,
) -> list[Any]:
    """The parts, with None for one that is beyond mending, or the same list if none has changed.

    `place` gives the path of each.
    """
    mended = parts
    for name, rule, optional, default in _fields(kind):
        for i, value in enumerate(map(attrgetter(name), parts)):
            if type(value) in rule.plain or (optional and value is None):
                continue
            path, part = place(i) + name, owner or parts[i]
            if not rule.fits(value):
                found.append(_finding(part, path, rule.need, value))
                new = default
            elif rule.kind and inputs.is_sequence(value):
                new = _mend_each(rule.kind, value, path, found)
            elif rule.kind and rule.kind is not Roads:
                (new,) = _mend(rule.kind, [value], partial("{}.".format, path), found, part)
            else:
                new = rule.convert(value)
            if new is not value and mended[i] is not None:
                mended = parts.copy() if mended is parts else mended
                mended[i] = None if new is MISSING else replace(mended[i], **{name: new})
    return mended


def _mend_each(kind: Any, parts: Sequence[Any], path: str, found: list[Finding]) -> Sequence[Any]:
    if kind is Node and type(parts) is tuple and _are_plain_nodes(parts):
        return parts
    places, kept = [], []
    for i, each in enumerate(parts):
        if inputs.is_a(each, kind):
            places.append(i)
            kept.append(each)
        else:
            found.append(_finding(None, f"{path}[{i}]", inputs.with_article(kind.__name__), each))
    mended = kept if kind is Track else _mend(kind, kept, lambda i: f"{path}[{places[i]}].", found)
    if isinstance(parts, tuple | list) and mended is kept and len(kept) == len(parts):
        return parts
    usable = [each for each in mended if each is not None]
    return tuple(usable) if isinstance(parts, tuple) else usable


def _are_plain_nodes(nodes: Sequence[Any]) -> bool:
    """The usual case of the rules, written out since the overlay compiles a track on each edit."""
    for node in nodes:
        if type(node) is not Node or type(at := node.position) is not tuple or len(at) != 3:
            return False
        if not (
            type(at[0]) is type(at[1]) is type(at[2]) is float
            and type(node.width) is type(node.racing_line) is float
            and (type(node.heading) is float or node.heading is None)
            and type(node.id) is int
            and (type(node.next) is int or node.next is None)
            and type(node.pinned) is bool
            and type(node.properties) is dict
            and (node.branch is None or _is_plain_branch(node.branch))
        ):
            return False
    return True


def _is_plain_branch(branch: Any) -> bool:
    return type(branch) is Branch and _mend(Branch, [branch], str, [])[0] is branch


def _finding(part: Any, path: str, need: str, value: Any) -> Finding:
    ids: list[Any] = [getattr(part, name, None) for name in ("id", "source", "target")]
    message = f"The value of {path} must be {need}, not {inputs.shown(value)}."
    return "bad_value", [int(each) for each in ids if inputs.is_whole(each)], message


def _position(value: Any) -> Any:
    if isinstance(value, tuple | list | np.ndarray) and all(
        inputs.plain_number(each) is each for each in value
    ):
        return value
    return [float(each) for each in value]


_POSITION = _Rule(
    "3 numbers (x, y and z)", lambda value: inputs.are_numbers(value, 3), convert=_position
)
_TEXT = _Rule("text", lambda value: isinstance(value, str), frozenset({str}))
_RULES: dict[Any, _Rule] = {
    float: _Rule("a number", inputs.is_number, frozenset({float}), inputs.plain_number),
    int: _Rule("a whole number", inputs.is_whole, frozenset({int}), int),
    bool: _Rule("True or False", inputs.is_flag, frozenset({bool}), bool),
    Vec3: _POSITION,
    Properties: _Rule(
        "a mapping", lambda value: value is None or isinstance(value, Mapping), frozenset({dict})
    ),
}


@cache
def _fields(kind: Any) -> list[tuple[str, _Rule, bool, Any]]:
    """Each field's name, its rule, whether it may be None, and its stand-in or else MISSING."""
    hints, table = get_type_hints(kind), []
    for each in fields(kind):
        hint = hints[each.name]
        if optional := isinstance(hint, UnionType):
            hint = get_args(hint)[0]
        default = {Vec3: _NOWHERE, Properties: {}}.get(hint, each.default)
        table.append((each.name, _rule(hint), optional, default))
    return table


def _rule(hint: Any) -> _Rule:
    if hint in _RULES:
        return _RULES[hint]
    if get_origin(hint) is tuple:
        return _Rule("a tuple or a list", inputs.is_sequence, kind=get_args(hint)[0])
    if isinstance(hint, type) and is_dataclass(hint):
        need = inputs.with_article(hint.__name__)
        return _Rule(need, partial(inputs.is_a, kind=hint), kind=hint)
    return _TEXT
