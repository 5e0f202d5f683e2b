"""Putting the tools in the toolbar, taking one up, and finishing with it."""

import bpy
from bpy.props import EnumProperty

from ...core.errors import TrackwrightError
from ..operators.base import Action
from ..scene import journal
from ..scene.claims import claimed
from ..scene.fields import unit_scale
from ..scene.framing import make_room
from ..scene.kind import AnyKind
from ..scene.ownership import is_local
from ..scene.parts import TRACK, active_marker, part_of, select
from ..scene.screen import is_playing, viewport_in
from .gestures import PenTool
from .marker_tool import MarkerTool
from .pen import AnyPen
from .pointer import active_tool
from .road_tool import RoadTool
from .track_tool import TrackTool

TOOLS: dict[AnyKind, type[PenTool]] = {tool.pen.kind: tool for tool in (TrackTool, RoadTool)}


class TRACKWRIGHT_OT_use_tool(Action):
    """Take up the tool, and click in the viewport to draw"""

    bl_idname = "trackwright.use_tool"
    bl_label = "Draw"
    bl_options = {"INTERNAL"}

    kind: str = EnumProperty(
        name="Tool",
        description="What to draw",
        items=[(kind.name, tool.bl_label, tool.bl_description) for kind, tool in TOOLS.items()],
    )

    def run(self, context: bpy.types.Context) -> None:
        if (space := viewport_in(context.area)) is None:
            raise TrackwrightError("Drawing needs a 3D viewport.")
        tool = next(tool for kind, tool in TOOLS.items() if kind.name == self.kind)
        bpy.ops.wm.tool_set_by_id(name=tool.bl_idname)
        centre = space.region_3d.view_location * unit_scale(context.scene)
        make_room(context, (centre.x, centre.y, centre.z), tool.pen.new_width(context))


class TRACKWRIGHT_OT_switch_tool(Action):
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
        if tool := _tool_for_selection(context):
            bpy.ops.wm.tool_set_by_id(name=tool.bl_idname)


class TRACKWRIGHT_OT_finish_drawing(Action):
    """Deselect, so that the next click starts afresh. A track of one node is discarded"""

    bl_idname = "trackwright.finish_drawing"
    bl_label = "Finish"
    bl_options = {"REGISTER", "UNDO", "INTERNAL"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        """During playback, Esc is Blender's key to stop."""
        idle = is_playing(context) or not _tool_for_selection(context)
        return "Nothing is being drawn" if idle else None

    def run(self, context: bpy.types.Context) -> None:
        part = part_of(context.scene, active_marker(context, TRACK), TRACK)
        if part and _is_slip(part):  # It would block exports.
            journal.on_success(bpy.data.batch_remove, [*part.objects, part])
        select(context, [])


def _is_slip(part: bpy.types.Collection) -> bool:
    """Whether a track is one node, on which the artist has done no work."""
    if len(part.objects) != 1 or part.children or not is_local(part):
        return False
    return not claimed(part, TRACK)


def pen_in_hand(context: bpy.types.Context) -> AnyPen | None:
    current = active_tool(context)
    return next((tool.pen for tool in TOOLS.values() if tool.bl_idname == current), None)


def _tool_for_selection(context: bpy.types.Context) -> type[PenTool] | None:
    return next((tool for kind, tool in TOOLS.items() if active_marker(context, kind)), None)


def register() -> None:
    for place, tool in enumerate(TOOLS.values()):
        bpy.utils.register_tool(tool, separator=place == 0)
    bpy.utils.register_tool(MarkerTool)


def unregister() -> None:
    for tool in (*TOOLS.values(), MarkerTool):
        bpy.utils.unregister_tool(tool)
