"""Putting the tools in the toolbar, their keys in the status bar, and T on the keyboard."""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.props import EnumProperty

from ...core.errors import TrackwrightError
from ..operators.base import Action
from ..scene.fields import unit_scale
from ..scene.framing import make_room
from ..scene.parts import ROADS, TRACK, Kind, active_marker, part_of, select
from .pointer import active_tool
from .road_tool import RoadTool
from .track_tool import TrackTool

TOOLS: dict[Kind, Any] = {TRACK: TrackTool, ROADS: RoadTool}

_SWITCH_KEYMAP = "3D View Generic"  # Where Blender's own T is. An add-on's keys come first.


class TRACKWRIGHT_OT_use_tool(Action, bpy.types.Operator):
    """Take up the tool, and click in the viewport to draw"""

    bl_idname = "trackwright.use_tool"
    bl_label = "Draw"
    bl_options = {"INTERNAL"}

    kind: EnumProperty(
        name="Tool",
        description="What to draw",
        items=[(kind.name, tool.bl_label, tool.bl_description) for kind, tool in TOOLS.items()],
    )

    def run(self, context: bpy.types.Context) -> None:
        if not (context.area and context.area.type == "VIEW_3D"):
            raise TrackwrightError("Drawing needs a 3D viewport.")
        tool = next(tool for kind, tool in TOOLS.items() if kind.name == self.kind)
        bpy.ops.wm.tool_set_by_id(name=tool.bl_idname)
        centre = context.space_data.region_3d.view_location * unit_scale(context.scene)
        make_room(context, tuple(centre))


class TRACKWRIGHT_OT_switch_tool(Action, bpy.types.Operator):
    """Switch to the tool for the selected node or waypoint"""

    bl_idname = "trackwright.switch_tool"
    bl_label = "Switch to Tool"
    bl_options = {"INTERNAL"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        """With an obstacle, the key goes on to do what it does in Blender."""
        tool = _tool_for_selection(context)
        if tool is None or context.area is None or active_tool(context) == tool.bl_idname:
            return "Select a node or a waypoint, with another tool active"
        return super().obstacle(context)

    def run(self, context: bpy.types.Context) -> None:
        bpy.ops.wm.tool_set_by_id(name=_tool_for_selection(context).bl_idname)


class TRACKWRIGHT_OT_finish_drawing(Action, bpy.types.Operator):
    """Deselect, so that the next click starts afresh. A track of one node is discarded"""

    bl_idname = "trackwright.finish_drawing"
    bl_label = "Finish"
    bl_options = {"REGISTER", "UNDO", "INTERNAL"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        """During playback, Esc is Blender's key to stop."""
        playing = context.screen and context.screen.is_animation_playing
        return "Nothing is being drawn" if playing or not _tool_for_selection(context) else None

    def run(self, context: bpy.types.Context) -> None:
        part = part_of(context.scene, active_marker(context, TRACK), TRACK)
        if part and not part.library and len(part.all_objects) == 1:  # It would block exports.
            bpy.data.batch_remove([*part.all_objects, part])
        select(context, [])


def _tool_for_selection(context: bpy.types.Context) -> Any:
    return next((tool for kind, tool in TOOLS.items() if active_marker(context, kind)), None)


def bindings(context: bpy.types.Context, tool: Any = None) -> Iterator[Any]:
    """The artist's keymap item for each key of a tool, or for the key that switches tools."""
    name = f"3D View Tool: Object, {tool.bl_label}" if tool else _SWITCH_KEYMAP
    keymap = context.window_manager.keyconfigs.user.keymaps.get(name)
    for item in reversed(keymap.keymap_items[:]) if keymap else ():
        if item.idname.startswith("trackwright.") and item.map_type == "KEYBOARD":
            yield item


def _draw_status(header: bpy.types.Header, context: bpy.types.Context) -> None:
    current = active_tool(context)
    for tool in (each for each in TOOLS.values() if each.bl_idname == current):
        for item in bindings(context, tool):
            if item.active:
                header.layout.row(align=True).template_event_from_keymap_item(item, text=item.name)


def register() -> None:
    for place, tool in enumerate(TOOLS.values()):
        bpy.utils.register_tool(tool, separator=place == 0)
    bpy.types.STATUSBAR_HT_header.prepend(_draw_status)
    if config := bpy.context.window_manager.keyconfigs.addon:
        keymap = config.keymaps.new(_SWITCH_KEYMAP, space_type="VIEW_3D")
        keymap.keymap_items.new(TRACKWRIGHT_OT_switch_tool.bl_idname, "T", "PRESS")


def unregister() -> None:
    if config := bpy.context.window_manager.keyconfigs.addon:
        items = config.keymaps.new(_SWITCH_KEYMAP, space_type="VIEW_3D").keymap_items
        for item in [each for each in items if each.idname.startswith("trackwright.")]:
            items.remove(item)
    bpy.types.STATUSBAR_HT_header.remove(_draw_status)
    for tool in TOOLS.values():
        bpy.utils.unregister_tool(tool)
