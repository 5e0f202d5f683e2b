"""The formats' options as properties, which the operators take and the scene remembers."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)

from ...core.formats.options import Option
from ...core.formats.registry import FOLDER_FORMATS, READ_OPTIONS, WRITE_OPTIONS, WRITERS
from ..scene.fields import RELATIVE_PATH
from ..scene.typed import Attached

T = TypeVar("T", bound=type)

FILE_WRITERS = tuple(each for each in WRITERS.values() if each.file)
IMPORT_OPTIONS = tuple(each for each in READ_OPTIONS.values() if each.label)
EXPORT_OPTIONS = tuple(each for each in WRITE_OPTIONS.values() if each.label)
FILE_OPTIONS, GAME_OPTIONS = (
    tuple(x for x in EXPORT_OPTIONS if any(x in each.options for each in writers))
    for writers in (FILE_WRITERS, [WRITERS[name] for name in FOLDER_FORMATS])
)
SWITCHES = ("flag", "picture")
"""The types of option that are on or off. Blender renders a picture that is on."""


def remembered(options: Iterable[Option]) -> tuple[Option, ...]:
    return tuple(each for each in options if each.remembered)


REMEMBERED = remembered(EXPORT_OPTIONS)


def with_options(options: Iterable[Option]) -> Callable[[T], T]:
    """Give a class a property for each option."""

    def add(cls: T) -> T:
        for each in options:
            if clash := cls.__annotations__.keys() & (added := _properties(each)):
                raise ValueError(f"An option takes the name of the property {min(clash)}.")
            cls.__annotations__.update(added)
        return cls

    return add


def switch_of(option: Option) -> str:
    """The property that says whether a point is given."""
    return f"use_{option.name}"


def _properties(option: Option) -> dict[str, Any]:
    flags = set() if option.remembered else {"SKIP_SAVE"}
    shared: dict[str, Any] = {"name": option.label, "description": option.description}
    shared["options"], default = flags, option.default
    if option.type == "point":
        tip = f"Choose {option.description[:1].lower()}{option.description[1:]}"
        switch: dict[str, Any] = shared | {"name": f"Set {option.label}", "description": tip}
        return {
            switch_of(option): BoolProperty(**switch),
            option.name: FloatVectorProperty(size=2, subtype="XYZ", **shared),
        }
    if option.type in SWITCHES:
        made = BoolProperty(default=bool(default), **shared)
    elif option.type == "choice":
        made = EnumProperty(items=option.choices, default=default, **shared)
    elif option.type == "text":
        made = StringProperty(default=default, **shared)
    elif option.type == "count":
        made = IntProperty(default=default or 0, min=0, **shared)
    else:
        shared |= {"soft_max": option.usual_most} if option.usual_most else {}
        made = FloatProperty(default=default or 0.0, min=0.0, **shared)
    return {option.name: made}


def gives_point(holder: object, option: Option) -> bool:
    """A script need only give the point, and not its switch."""
    stored: Any = holder.properties if isinstance(holder, bpy.types.Operator) else holder
    switch, is_set = switch_of(option), stored.is_property_set
    return bool(getattr(holder, switch) if is_set(switch) else is_set(option.name))


def read_options(holder: object, options: Iterable[Option]) -> dict[str, Any]:
    """As the core takes them, from an operator or the scene's settings."""
    found = {}
    for each in options:
        value = getattr(holder, each.name)
        if each.type == "point":
            value = tuple(value) if gives_point(holder, each) else each.default
        elif each.type in ("number", "count"):
            value = value or each.default  # No property holds None, so zero stands for it.
        found[each.name] = value
    return found


def copy_remembered(source: object, target: object, options: Iterable[Option]) -> None:
    for each in remembered(options):
        setattr(target, each.name, getattr(source, each.name))
        if each.type == "point":
            setattr(target, switch_of(each), gives_point(source, each))


def target_choice(flags: set[Any]) -> Any:
    games = enumerate(WRITERS[name] for name in FOLDER_FORMATS)
    items = sorted((x.name.upper(), x.label, x.description, number) for number, x in games)
    return EnumProperty(
        name="Target", description="The game to write", items=items, options=flags, default="GODOT"
    )


def folder_name(target: str) -> str:
    """The setting that holds where a target's game was last exported."""
    return f"{target.lower()}_folder"


def _with_folders(cls: T) -> T:
    for name in FOLDER_FORMATS:
        cls.__annotations__[folder_name(name)] = StringProperty(
            name="Folder",
            description="Where this game was last exported",
            subtype="DIR_PATH",
            options=RELATIVE_PATH,
        )
    return cls


@_with_folders
@with_options(REMEMBERED)
class ExportSettings(Attached[bpy.types.Scene]):
    attached = bpy.types.Scene, "trackwright_export"

    filepath: str = StringProperty(
        name="File",
        description="Where the level was last exported. The extension sets the format",
        subtype="FILE_PATH",
        options=RELATIVE_PATH,
    )
    target: str = target_choice(set())
    game_was_last: bool = BoolProperty(
        name="Game Was Last", description="Whether Export Again writes the game", options={"HIDDEN"}
    )
