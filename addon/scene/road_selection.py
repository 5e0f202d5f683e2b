"""Properties that stand for all the selected waypoints, and for all the roads among them."""

import bpy

from ...core.city.edits import is_among
from ...core.level import Control, TrackShape
from . import live
from .fields import read_fields, shown_speed, unit_scale, write_fields
from .ownership import is_local
from .parts import ROADS, parts
from .properties import LinkSettings, RoadsSettings, WaypointSettings
from .selection import mirror, selected, stands_for
from .typed import Attached


def selected_links() -> list[LinkSettings]:
    """The roads among the selected waypoints, or at the only one. The active one's come first.

    The sidebar asks for each of its fields at every redraw, so this never goes through a town.
    """
    scene, chosen, ranked = bpy.context.scene, selected(ROADS), []
    by_id = [(WaypointSettings.of(obj).id, obj) for obj in chosen]
    for part in parts(scene.collection, ROADS) if chosen else ():
        view = live.view_of(scene, part, ROADS)
        joined = (view.base or view).derive(_neighbours)
        known = {id_ for id_, _ in by_id if id_ in joined}
        objects = live.markers_with(
            scene, part, ROADS, known.union(*map(joined.__getitem__, known))
        )
        ids = {id_ for id_, obj in by_id if objects.get(id_) == obj}
        for source in sorted(ids if len(ids) != 1 else objects):
            for link in WaypointSettings.of(objects[source]).links:
                if link.target in objects and is_among(source, link.target, ids):
                    ranked.append((chosen[0] not in (objects[source], objects[link.target]), link))
    return [link for _, link in sorted(ranked, key=lambda each: each[0])]


def _neighbours(view: live.RoadsView) -> dict[int, list[int]]:
    found: dict[int, list[int]] = {each.id: [] for each in view.data.waypoints}
    for link in view.data.links:
        found[link.source].append(link.target)
        found[link.target].append(link.source)
    return found


def _waypoints() -> list[WaypointSettings]:
    return [WaypointSettings.of(obj) for obj in selected(ROADS)]


def _networks() -> list[RoadsSettings]:
    """A level has one driving side, however many collections hold its roads."""
    found = parts(bpy.context.scene.collection, ROADS)
    return [RoadsSettings.of(part) for part in found if not part.library]


def _get_speed(_group: object) -> float:
    scale = unit_scale(bpy.context.scene)
    limits = (read_fields(link, ["speed_limit"], scale)["speed_limit"] for link in selected_links())
    return next(limits, 0.0)


def _set_speed(_group: object, speed: float) -> None:
    for link in selected_links():
        if is_local(link.id_data):
            write_fields(link, {"speed_limit": speed}, unit_scale(bpy.context.scene))


# One-way is an operator, which gives a whole run of roads one flow.
@stands_for(LinkSettings, selected_links, but=["one_way", "name"])
@stands_for(WaypointSettings, _waypoints)
@stands_for(RoadsSettings, _networks)
class SelectedRoads(Attached[bpy.types.Scene]):
    attached = bpy.types.Scene, "trackwright_selected_roads"

    control: Control
    shape: TrackShape
    # A group's own `name` is Blender's, and is no place for a getter.
    street_name: str = mirror(LinkSettings, "name", selected_links)
    speed_limit: float = shown_speed(
        "Speed Limit", "The speed that traffic keeps to", _get_speed, _set_speed
    )
