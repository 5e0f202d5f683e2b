"""Properties that stand for all the selected waypoints, and for all the roads among them."""

import bpy
from bpy.props import FloatProperty

from ...core.city.edits import is_among
from ...core.level import Control
from ..wording import speed_unit
from .changes import redraw
from .fields import read_fields, unit_scale, write_fields
from .ownership import is_local
from .parts import ROADS, markers_by_id, parts
from .properties import LinkSettings, RoadsSettings, WaypointSettings
from .selection import selected, stands_for
from .typed import Attached


def selected_links() -> list[LinkSettings]:
    """The roads among the selected waypoints, or at the only one. The active one's come first."""
    chosen, ranked = selected(ROADS), []
    for part in parts(bpy.context.scene.collection, ROADS) if chosen else ():
        objects = markers_by_id(part, ROADS)
        own = set(objects.values())
        ids = {WaypointSettings.of(obj).id for obj in chosen if obj in own}
        for source in ids if len(ids) != 1 else objects:
            for link in WaypointSettings.of(objects[source]).links:
                if link.target in objects and is_among(source, link.target, ids):
                    ranked.append((chosen[0] not in (objects[source], objects[link.target]), link))
    return [link for _, link in sorted(ranked, key=lambda each: each[0])]


def _waypoints() -> list[WaypointSettings]:
    return [WaypointSettings.of(obj) for obj in selected(ROADS)]


def _networks() -> list[RoadsSettings]:
    """A level has one driving side, however many collections hold its roads."""
    found = parts(bpy.context.scene.collection, ROADS)
    return [RoadsSettings.of(part) for part in found if not part.library]


def _get_speed(_group: object) -> float:
    scale = unit_scale(bpy.context.scene)
    limits = (read_fields(link, ["speed_limit"], scale)["speed_limit"] for link in selected_links())
    return next(limits, 0.0) / speed_unit()[1]


def _set_speed(_group: object, value: float) -> None:
    values, scale = {"speed_limit": value * speed_unit()[1]}, unit_scale(bpy.context.scene)
    for link in selected_links():
        if is_local(link.id_data):
            write_fields(link, values, scale)


# One-way is an operator, which gives a whole run of roads one flow.
@stands_for(LinkSettings, selected_links, but=["one_way"])
@stands_for(WaypointSettings, _waypoints)
@stands_for(RoadsSettings, _networks)
class SelectedRoads(Attached[bpy.types.Scene]):
    attached = bpy.types.Scene, "trackwright_selected_roads"

    control: Control
    # Blender's own unit of velocity is the metre or the foot a second, which no road sign shows.
    speed_limit: float = FloatProperty(
        name="Speed Limit",
        description="The speed that traffic keeps to, in km/h, or in mph with imperial units",
        min=1.0,
        soft_max=200.0,
        step=500,
        precision=0,
        options=set(),
        get=_get_speed,
        set=_set_speed,
        update=redraw,
    )
