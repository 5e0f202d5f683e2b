"""Finding the values of a level that are not of the type that its dataclasses state.

Only a program can make such a level, as with a position of two numbers. Whether a value of the
right type is in range is for the checks of tracks and roads.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, replace
from functools import cache, partial
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np

from . import inputs
from .diagnostics import Finding
from .errors import TrackwrightError
from .fields import Field, fields_of
from .level import Level, Marker, Properties, Roads, Track, Vec3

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
        get = attrgetter(name)
        if _are_plain(map(get, parts), rule, optional):
            continue
        for i, value in enumerate(map(get, parts)):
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
    places: Sequence[int] = range(len(parts))
    kept = list(parts)
    if not {*map(type, kept)} <= {kind}:
        places = [i for i, each in enumerate(kept) if inputs.is_a(each, kind)]
        need = inputs.with_article(kind.__name__)
        for i in sorted({*range(len(kept))} - {*places}):
            found.append(_finding(None, f"{path}[{i}]", need, kept[i]))
        kept = [kept[i] for i in places]
    mended = kept if kind is Track else _mend(kind, kept, lambda i: f"{path}[{places[i]}].", found)
    if isinstance(parts, tuple | list) and mended is kept and len(kept) == len(parts):
        return parts
    usable = [each for each in mended if each is not None]
    return tuple(usable) if isinstance(parts, tuple) else usable


def _are_plain(values: Iterable[Any], rule: _Rule, optional: bool) -> bool:
    """The usual case, made quick since the overlay compiles a track on each edit."""
    if rule is _POSITION:
        for at in values:
            if type(at) is not tuple or len(at) != 3:
                return False
            if not type(at[0]) is type(at[1]) is type(at[2]) is float:
                return False
        return True
    types = {*map(type, values)}
    return (types - {type(None)} if optional else types) <= rule.plain


def _finding(part: Any, path: str, need: str, value: Any) -> Finding:
    ids: list[Any] = [getattr(part, name, None) for name in ("id", "source", "target")]
    message = f"The value of {path} must be {need}, not {inputs.shown(value)}."
    ids = [int(each) for each in ids if inputs.is_whole(each)]
    if ids and inputs.is_a(part, Marker):  # Its id is no node's.
        return "bad_value", (), f"In marker {ids[0]}, t{message[1:]}"
    return "bad_value", ids, message


def _position(value: Any) -> Any:
    if isinstance(value, tuple | list | np.ndarray) and all(
        inputs.plain_number(each) is each for each in value
    ):
        return value
    return [float(each) for each in value]


_POSITION = _Rule(
    "3 numbers (x, y and z)", lambda value: inputs.are_numbers(value, 3), convert=_position
)
_RULES: dict[Any, _Rule] = {
    float: _Rule("a number", inputs.is_number, frozenset({float}), inputs.plain_number),
    int: _Rule("a whole number", inputs.is_whole, frozenset({int}), int),
    bool: _Rule("True or False", inputs.is_flag, frozenset({bool}), bool),
    str: _Rule("text", lambda value: isinstance(value, str), frozenset({str})),
    Vec3: _POSITION,
    Properties: _Rule(
        "a mapping", lambda value: value is None or isinstance(value, Mapping), frozenset({dict})
    ),
}


@cache
def _fields(kind: Any) -> list[tuple[str, _Rule, bool, Any]]:
    """Each field's name, its rule, whether it may be None, and its stand-in or else MISSING."""
    stand_ins = {Vec3: _NOWHERE}
    return [
        (each.name, _rule(each), each.optional, stand_ins.get(each.type, each.default))
        for each in fields_of(kind)
    ]


def _rule(field: Field) -> _Rule:
    if field.many:
        return _Rule("a tuple or a list", inputs.is_sequence, kind=field.type)
    if field.is_part:
        need = inputs.with_article(field.type.__name__)
        return _Rule(need, partial(inputs.is_a, kind=field.type), kind=field.type)
    return _RULES[field.type]
