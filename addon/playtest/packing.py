"""Dataclasses of plain values as a few bytes, and back."""

import json
import zlib
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from ...core.errors import TrackwrightError
from ...core.level import Vec3

T = TypeVar("T")

_hints: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


def pack(value: object) -> bytes:
    """Points keep the seven digits that a scene has. All else is exact."""
    text = json.dumps(_plain(value, type(value)), separators=(",", ":"))
    return zlib.compress(text.encode(), 9)


def unpack(data: bytes, type_: type[T]) -> T | None:
    """None if it is damaged, or if the classes have changed since."""
    try:
        value: T = _built(json.loads(zlib.decompress(data)), type_)
    except (zlib.error, TrackwrightError, ValueError, TypeError, KeyError, AttributeError):
        return None
    return value


def _plain(value: Any, type_: Any) -> Any:
    if value is None:
        return None
    type_ = _unless_none(type_)
    if type_ == Vec3:
        return [float(f"{each:.7g}") for each in value]
    if is_dataclass(type_):
        return {
            x.name: _plain(getattr(value, x.name), _hints(type_)[x.name]) for x in fields(type_)
        }
    if get_origin(type_) is tuple:
        return [_plain(*each) for each in zip(value, _members(type_, len(value)), strict=True)]
    if get_origin(type_) is Mapping:
        return [_plain(each, tuple.__class_getitem__(get_args(type_))) for each in value.items()]
    return type_(value) if type_ in (int, float, bool) else value


def _built(value: Any, type_: Any) -> Any:
    if isinstance(type_, type) and type(value) is type_:
        return value
    if value is None and NoneType in get_args(type_):
        return None
    type_ = _unless_none(type_)
    origin = get_origin(type_)
    if origin is tuple:
        return tuple(_built(*each) for each in zip(value, _members(type_, len(value)), strict=True))
    if origin is Mapping:
        return dict(_built(each, tuple.__class_getitem__(get_args(type_))) for each in value)
    if isinstance(type_, type) and is_dataclass(type_):
        return type_(**{name: _built(each, _hints(type_)[name]) for name, each in value.items()})
    if value in get_args(type_) if origin is Literal else type(value) is type_:
        return value
    raise TypeError(f"{value!r} is no {type_}.")


def _unless_none(type_: Any) -> Any:
    return get_args(type_)[0] if get_origin(type_) in (Union, UnionType) else type_


def _members(type_: Any, count: int) -> tuple[Any, ...]:
    members = get_args(type_)
    return members[:1] * count if members[-1] is ... else members
