"""The artist's own values on roads, which are no objects and so lack Blender's panel for them."""

import json
from dataclasses import replace
from typing import Any

import bpy
from bpy.props import StringProperty

from ...core.city import edits
from ...core.errors import TrackwrightError
from ...core.level import Link, Roads
from .base import Edit, Outcome, RoadsAction


def property_text(value: Any) -> str:
    """What to type for that value."""
    is_plain = isinstance(value, str) and _value_of(value) == value
    return value if is_plain else json.dumps(value, ensure_ascii=False)


def _value_of(text: str) -> Any:
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return text
    return text if value is None else value


class _OnProperty(RoadsAction):
    needs_selected = 1

    key: str = StringProperty(name="Name", description="What the game calls the property")

    def changed(self, link: Link) -> Link:
        raise NotImplementedError

    def edit(self, edit: Edit[Roads]) -> None:
        if not self.key:
            raise TrackwrightError("A property needs a name; type one.")
        links = edits.links_among(edit.data, edit.selected)
        edit.write(edits.change(edit.data, links, self.changed))


class TRACKWRIGHT_OT_set_road_property(_OnProperty):
    """Give the roads among the selected waypoints a value of your own, which exports carry"""

    bl_idname = "trackwright.set_road_property"
    bl_label = "Set Road Property"

    value: str = StringProperty(
        name="Value", description="Text, a number, true or false, or a list such as [1, 2]"
    )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        return context.window_manager.invoke_props_dialog(self)

    def changed(self, link: Link) -> Link:
        return replace(link, properties={**link.properties, self.key: _value_of(self.value)})


class TRACKWRIGHT_OT_remove_road_property(_OnProperty):
    """Take this property off the roads among the selected waypoints"""

    bl_idname = "trackwright.remove_road_property"
    bl_label = "Remove Road Property"

    def changed(self, link: Link) -> Link:
        return replace(link, properties={k: v for k, v in link.properties.items() if k != self.key})
