"""Declaring properties, and copying them to and from the core's fields of the same names.

Properties hold Blender units and radians, as Blender's own do. The core has metres and degrees.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty

from ...core.precision import stored_number
from ..wording import speed_unit
from . import journal
from .changes import redraw, touch

NO_ID = -1
LARGEST_ID = 2**31 - 2

RELATIVE_PATH: set[Any] = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
"""The option without which newer Blenders warn about a path that starts with //."""

_PLAIN: dict[str, Any] = {"options": set(), "update": touch}


def number(name: str, description: str, default: float, unit: str = "NONE", **more: Any) -> Any:
    settings = {**_PLAIN, "min": 0.0, "unit": unit, **more}
    return FloatProperty(name=name, description=description, default=default, **settings)


def integer(name: str, description: str, default: int, **more: Any) -> Any:
    return IntProperty(name=name, description=description, default=default, **{**_PLAIN, **more})


def switch(name: str, description: str, default: bool = False, **more: Any) -> Any:
    return BoolProperty(name=name, description=description, default=default, **{**_PLAIN, **more})


def choice(name: str, description: str, *items: tuple[str, str, str], **more: Any) -> Any:
    """Files store an item's position, so add new ones at the end."""
    return EnumProperty(name=name, description=description, items=items, **{**_PLAIN, **more})


def reference(name: str, description: str) -> Any:
    """An id within the same collection. Object pointers would keep deleted objects alive."""
    return integer(name, f"{description}, or -1 for none", NO_ID, min=NO_ID)


def shown_speed(
    name: str, description: str, read: Callable[[Any], float], write: Callable[[Any, float], None]
) -> Any:
    """A speed in km/h or mph, for one that `read` and `write` have in metres a second.

    Blender's own unit of velocity is the metre or the foot a second, which no road sign shows.
    """
    return number(
        name,
        f"{description}, in km/h, or in mph with imperial units",
        1.0,
        min=1.0,
        soft_max=400.0,
        step=500,
        precision=0,
        get=lambda group: read(group) / speed_unit()[1],
        set=lambda group, value: write(group, value * speed_unit()[1]),
        update=redraw,
    )


def unit_scale(scene: bpy.types.Scene) -> float:
    """Metres per Blender unit."""
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else float(f"{units.scale_length:.7g}")


def read_fields(group: bpy.types.bpy_struct, names: Iterable[str], scale: float) -> dict[str, Any]:
    values = {name: getattr(group, name) for name in names}
    for name, value in values.items():
        if isinstance(value, float):
            values[name] = stored_number(value * _factor(group, name, scale))
    return values


def write_fields(group: bpy.types.bpy_struct, values: Mapping[str, Any], scale: float) -> None:
    """Set the properties that differ."""
    present = read_fields(group, values, scale)
    for name, value in values.items():
        if value != present[name]:
            measured = isinstance(present[name], float)
            journal.hold(group, name)
            setattr(group, name, value / _factor(group, name, scale) if measured else value)


def pick(source: object, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}


@cache
def _unit(group_type: Any, name: str) -> str:
    return str(group_type.bl_rna.properties[name].unit)


def _factor(group: Any, name: str, scale: float) -> float:
    unit = _unit(group.__class__, name)
    if unit == "ROTATION":
        return math.degrees(1.0)
    return scale if unit in {"LENGTH", "VELOCITY", "ACCELERATION"} else 1.0
