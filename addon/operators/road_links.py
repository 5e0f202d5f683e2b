"""Changing roads. These act on the roads among the selected waypoints, or at the only one."""

from collections.abc import Sequence

from bpy.props import BoolProperty

from ...core.city import edits
from ...core.city.presets import with_preset
from ...core.level import Link, Roads, RoadType
from .base import Edit, RoadsAction, place
from .road_sources import road_type


class _OnWaypoints(RoadsAction):
    needs_selected = 1


def _links(edit: Edit[Roads]) -> list[Link]:
    return edits.links_among(edit.data, edit.selected)


class TRACKWRIGHT_OT_extend_road(_OnWaypoints):
    """Add a road from the active waypoint, like the one that it continues"""

    bl_idname = "trackwright.extend_road"
    bl_label = "Extend"

    location: Sequence[float] = place(
        "Where the new waypoint goes. By default, away from the other roads"
    )

    def edit(self, edit: Edit[Roads]) -> None:
        tip, new = edit.selected[-1], next(edit.new_ids)
        position = self.position(edit.context, edits.onward_position(edit.data, tip))
        edit.write(edits.extend(edit.data, tip, position, new), then_select=[new])


class TRACKWRIGHT_OT_insert_waypoint(_OnWaypoints):
    """Add a waypoint halfway along each road among the selected waypoints"""

    bl_idname = "trackwright.insert_waypoint"
    bl_label = "Insert"

    def edit(self, edit: Edit[Roads]) -> None:
        ids = {link: next(edit.new_ids) for link in _links(edit)}
        cuts = {link: [(0.5, new)] for link, new in ids.items()}
        edit.write(edits.split(edit.data, cuts, on_curve=True), then_select=ids.values())


class TRACKWRIGHT_OT_connect_waypoints(_OnWaypoints):
    """Add a road to the active waypoint from each of the other selected ones"""

    bl_idname = "trackwright.connect_waypoints"
    bl_label = "Connect"
    needs_selected = 2

    def edit(self, edit: Edit[Roads]) -> None:
        roads, (*others, active) = edit.data, edit.selected
        unlinked = [each for each in others if not edits.link_between(roads, each, active)]
        for other in unlinked or others:  # If all are linked, the first is refused for it.
            roads = edits.connect(roads, other, active)
        edit.write(roads)


class TRACKWRIGHT_OT_disconnect_waypoints(_OnWaypoints):
    """Remove the roads among the selected waypoints"""

    bl_idname = "trackwright.disconnect_waypoints"
    bl_label = "Disconnect"

    def edit(self, edit: Edit[Roads]) -> None:
        edit.write(edits.disconnect(edit.data, _links(edit)))


class TRACKWRIGHT_OT_dissolve_waypoints(_OnWaypoints):
    """Remove the selected waypoints, and keep the roads that run through them"""

    bl_idname = "trackwright.dissolve_waypoints"
    bl_label = "Dissolve"

    def edit(self, edit: Edit[Roads]) -> None:
        edit.write(edits.dissolve(edit.data, edit.selected))


class TRACKWRIGHT_OT_flip_roads(_OnWaypoints):
    """Reverse the one-way roads among the selected waypoints"""

    bl_idname = "trackwright.flip_roads"
    bl_label = "Flip"

    def edit(self, edit: Edit[Roads]) -> str | None:
        links = _links(edit)
        edit.write(edits.flip(edit.data, links))
        return (
            None if any(link.one_way for link in links) else "Two-way roads look the same flipped"
        )


class TRACKWRIGHT_OT_make_one_way(_OnWaypoints):
    """Make the roads among the selected waypoints one-way, towards the active one, or two-way"""

    bl_idname = "trackwright.make_one_way"
    bl_label = "One-Way"

    one_way: bool = BoolProperty(
        name="One-Way",
        description="Carry traffic in one direction. This is the default unless all already do",
        options={"SKIP_SAVE"},
    )

    def edit(self, edit: Edit[Roads]) -> None:
        links = _links(edit)
        if not self.properties.is_property_set("one_way"):
            self.one_way = not all(link.one_way for link in links)
        if self.one_way:
            edit.write(edits.make_one_way(edit.data, links, towards=edit.selected[-1]))
        else:
            edit.write(edits.make_two_way(edit.data, links))


class TRACKWRIGHT_OT_road_preset(_OnWaypoints):
    """Give the roads among the selected waypoints a type, with its usual lanes and speed limit"""

    bl_idname = "trackwright.road_preset"
    bl_label = "Apply Road Preset"

    type: RoadType = road_type("The preset to apply")

    def edit(self, edit: Edit[Roads]) -> None:
        edit.write(edits.change(edit.data, _links(edit), lambda x: with_preset(x, self.type)))
