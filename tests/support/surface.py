"""All that a program may rely on, as one line for each thing."""

import dataclasses
import inspect
import itertools
import typing

import trackwright
from support.blender import bpy
from trackwright.cli import _parser
from trackwright.formats.registry import READ_OPTIONS, WRITE_OPTIONS

_OPTIONS = {"load": READ_OPTIONS, "save": WRITE_OPTIONS}
"""What these take as `**options`."""


def surface():
    return {
        *_python(),
        *_results(trackwright.Playtest),
        *_command_line(),
        *_operators(),
        *_properties(),
    }


def _callable(name, function):
    yield name
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if each.kind is each.KEYWORD_ONLY else f"argument {place}"
        if each.kind is each.VAR_KEYWORD:
            yield from (f"{name} keyword {option} optional" for option in _OPTIONS[name])
        elif each.name != "self":
            yield f"{name} {where} {each.name}{'' if each.default is each.empty else ' optional'}"


def _python():
    for name in trackwright.__all__:
        value = getattr(trackwright, name)
        if inspect.isfunction(value):
            yield from _callable(name, value)
        elif not inspect.isclass(value) or issubclass(value, Exception):
            yield name
        else:
            made_by_users = value.__module__ == "trackwright.level" or name in _MADE_BY_USERS
            yield from _callable(name, value) if made_by_users else [name]
            fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
            own = (
                vars(each) for each in value.__mro__ if each.__module__.startswith("trackwright")
            )
            for member in {*itertools.chain(*own), *(each.name for each in fields)}:
                found = getattr(value, member, None)
                if not member.startswith("_") and member not in _INTERNAL.get(name, ()):
                    path = f"{name}.{member}"
                    yield from _callable(path, found) if inspect.isfunction(found) else [path]


def _results(hint):
    """The fields of what a result holds. Programs read these, but never import their classes."""
    if dataclasses.is_dataclass(hint):
        for name, inner in typing.get_type_hints(hint).items():
            yield f"{hint.__name__}.{name}"
            yield from _results(inner)
    for each in typing.get_args(hint):
        yield from _results(each)


_INTERNAL = {
    "TrackGeometry": {
        *("across", "authored_across", "authored_line", "far_off", "first_gates", "gates"),
        *("link_rows", "links", "node_topology", "pinched", "rows"),
    }
}
"""Members that the core's modules share. No page documents them, so no program may rely on them."""

_MADE_BY_USERS = {
    *("Controls", "Locator", "Obstacle", "PlaytestSettings", "Race", "RaceSettings"),
    *("Run", "Tracker", "Traffic", "TrafficSettings"),
}


def _command_line():
    for name, command in _parser()._subparsers._group_actions[0].choices.items():
        for action in command._actions:
            for option in action.option_strings or [action.dest]:
                yield f"trackwright {name} {option}"
                yield from (f"trackwright {name} {option} {each}" for each in action.choices or ())


def _rna(path, properties):
    for each in properties:
        if each.identifier in {"rna_type", "name"}:
            continue
        name = f"{path}.{each.identifier}"
        yield name
        if each.type == "ENUM":  # A file stores the number.
            yield from (f"{name} {item.identifier} {item.value}" for item in each.enum_items)
        elif each.type in {"POINTER", "COLLECTION"} and not _is_id(each.fixed_type):
            yield from _rna(name, each.fixed_type.properties)


def _is_id(rna):
    return rna is not None and (rna.identifier == "ID" or _is_id(rna.base))


def _operators():
    for name in dir(bpy.ops.trackwright):
        operator = getattr(bpy.ops.trackwright, name)
        if "INTERNAL" not in operator.bl_options:
            yield f"ops.{name}"
            yield from _rna(f"ops.{name}", operator.get_rna_type().properties)


def _properties():
    for owner in (bpy.types.Object, bpy.types.Collection, bpy.types.Scene):
        ours = [
            each for each in owner.bl_rna.properties if each.identifier.startswith("trackwright")
        ]
        yield from _rna(owner.__name__, ours)
