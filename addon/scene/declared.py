"""The core's declared fields as Blender properties, and copying a part's values in and out.

A field that may be None is two properties: its value, and a switch with `use_` before its name.
"""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, ClassVar, TypeVar

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ...core.fields import Field, plain_fields
from ...core.limits import FARTHEST
from ...core.ranges import WITH_METRES, Unit
from .changes import touch
from .fields import choice, pick, read_fields, unit_scale, write_fields
from .ownership import is_local

_UNITS: Mapping[Unit, str] = {
    "": "NONE",
    "m": "LENGTH",
    "m/s": "VELOCITY",
    "m/s²": "ACCELERATION",
    "s": "TIME_ABSOLUTE",
    "°": "ROTATION",
}
_MAKERS: Mapping[type | None, Callable[..., Any]] = {
    None: EnumProperty,
    bool: BoolProperty,
    float: FloatProperty,
    int: IntProperty,
    str: StringProperty,
}


class Declared(bpy.types.PropertyGroup):
    """A group that `holds` the fields of one of the level's dataclasses."""

    declared: ClassVar[tuple[Field, ...]]
    declared_names: ClassVar[tuple[str, ...]]
    """Of the properties that stand for those."""


Group = TypeVar("Group", bound=Declared)


def holds(
    kind: Any,
    /,
    *,
    but: Collection[str] = (),
    on_change: Callable[[Field], Callable[..., None]] = lambda _: touch,
    **tweaks: Mapping[str, Any],
) -> Callable[[type[Group]], type[Group]]:
    """Give a group a property for each plain field. `tweaks` has more keywords for some of them.

    The group need name only the ones that code reads as attributes, for the type checker.
    """

    def decorate(group: type[Group]) -> type[Group]:
        group.declared = tuple(each for each in plain_fields(kind) if each.name not in but)
        group.declared_names = ()
        for field in group.declared:
            for name, type_, own in _properties(field):
                keywords = {"name": field.label, "options": set(), "update": on_change(field)}
                make = _MAKERS[None if "items" in own else type_]
                add_property(group, name, type_, make(**keywords | own | {**tweaks.get(name, {})}))
                group.declared_names += (name,)
        return group

    return decorate


def add_property(group: type, name: str, type_: type, declaration: Any) -> None:
    """As if the class had said it. A type that the class does give is checked at registration."""
    group.__annotations__.setdefault(name, type_)
    setattr(group, name, declaration)


def read_declared(group: Declared, scale: float) -> dict[str, Any]:
    """The value of each field, in the core's units."""
    values = read_fields(group, type(group).declared_names, scale)
    for each in type(group).declared:
        if each.optional and not values.pop(_switch_of(each)):
            values[each.name] = None
    return values


def write_declared(group: Declared, part: object, scale: float) -> None:
    values: dict[str, Any] = {}
    for each in type(group).declared:
        if (value := getattr(part, each.name)) is not None:
            values[each.name] = value
        if each.optional:
            values[_switch_of(each)] = value is not None
    write_fields(group, values, scale)


def preset_choice(
    name: str, description: str, items: Sequence[tuple[str, str, str]], presets: Mapping[str, Any]
) -> Any:
    """A menu that sets all of a group's fields. It shows "custom" while they match no preset."""
    words = [item[0] for item in items]

    def _get_preset(group: Declared) -> int:
        values = read_declared(group, unit_scale(bpy.context.scene))
        matching = (word for word, each in presets.items() if pick(each, values) == values)
        return words.index(next(matching, "custom"))

    def _set_preset(group: Declared, index: int) -> None:
        if (preset := presets.get(words[index])) and is_local(group.id_data):
            write_declared(group, preset, unit_scale(bpy.context.scene))

    return choice(name, description, *items, get=_get_preset, set=_set_preset)


def _switch_of(field: Field) -> str:
    return f"use_{field.name}"


def _properties(field: Field) -> Iterator[tuple[str, type, dict[str, Any]]]:
    """The name, the type and the keywords of each."""
    if field.optional:
        yield _switch_of(field), bool, {"description": f"Set {field.label} here"}
    keywords: dict[str, Any] = {"description": field.about}
    if field.default is not None:
        keywords["default"] = field.default
    if field.words:
        keywords["items"] = [
            (word, *field.wording.get(word, (word.replace("_", " ").title(), "")))
            for word in field.words
        ]
    elif field.type in (int, float):
        keywords |= _measure(field)
    yield field.name, field.type, keywords


def _measure(field: Field) -> dict[str, Any]:
    """A share is held to its range, and any other number only to its sign or its least count.

    So one that is typed or imported out of range stays as it is, and the checks tell of it.
    """
    low, high = field.range.low, field.range.high
    numbers = {"default": min(max(1, low), high) if field.default is None else field.default}
    keywords: dict[str, Any] = {"unit": _UNITS[field.unit]} if field.type is float else {}
    if field.type is float and not field.unit and -1.0 <= low < high <= 1.0:
        numbers |= {"min": low, "max": high}
        keywords["subtype"] = "FACTOR"
    elif low >= 0:
        numbers["min"] = low if field.type is int else 0.0
    if field.unit not in WITH_METRES:  # Those would depend on the scene's scale.
        soft = {"soft_min": low, "soft_max": high}
        numbers |= {key: value for key, value in soft.items() if abs(value) < FARTHEST}
    convert = math.radians if field.unit == "°" else field.type
    return keywords | {key: convert(value) for key, value in numbers.items()}
