"""The Roundabout command."""

from collections.abc import Callable

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty

from ...core.city import roundabouts
from ...core.level import Roads
from ..scene.fields import unit_scale
from ..scene.parts import ROADS, active_part, required_part, selected_markers
from ..scene.properties import RoadsSettings
from ..scene.transforms import position_of
from ..wording import counted
from .base import Action, Edit
from .road_sources import add_roads


class TRACKWRIGHT_OT_roundabout(Action):
    """Turn each selected junction into a roundabout. With none, add one at the 3D cursor"""

    bl_idname = "trackwright.roundabout"
    bl_label = "Roundabout"

    radius: float = FloatProperty(
        name="Radius",
        description="To the middle of the ring's road. The default suits the roads that meet",
        min=0.0,
        step=50,
        unit="LENGTH",
        options={"SKIP_SAVE"},
    )
    lanes: int = IntProperty(
        name="Lanes",
        description="The ring's lanes. The default is two if any of its roads has several",
        default=1,
        min=1,
        soft_max=3,
        max=6,
        options={"SKIP_SAVE"},
    )
    at_cursor: bool = BoolProperty(
        name="At 3D Cursor",
        description="Add a ring with no roads to it, and leave the selected waypoints as they are",
        options={"SKIP_SAVE"},
    )

    def run(self, context: bpy.types.Context) -> str:
        part = active_part(context, ROADS)
        self.at_cursor |= not (part and selected_markers(context, part, ROADS))
        if not self.at_cursor:
            return self._at_junctions(Edit(context, required_part(context, ROADS), ROADS))
        scene, scale = context.scene, unit_scale(context.scene)
        centre = position_of(scene.cursor.matrix, scale)
        radius = self._radius(scale, lambda: roundabouts.usual_radius(self.lanes))
        side = RoadsSettings.of(part).side if part else "right"
        add_roads(context, roundabouts.free_roundabout(centre, radius, self.lanes, side))
        return "Added a roundabout. Draw roads from it with the Road tool"

    def _at_junctions(self, edit: Edit[Roads]) -> str:
        roads, sites = edit.data, roundabouts.sites(edit.data, edit.selected)
        if not self.properties.is_property_set("lanes"):
            self.lanes = max(roundabouts.suited_lanes(roads, site) for site in sites)
        radius = self._radius(
            edit.scale, lambda: roundabouts.suited_radius(roads, sites, self.lanes)
        )
        ringed = roundabouts.roundabouts_at(roads, sites, radius, self.lanes, edit.new_ids)
        old = {each.id for each in edit.items}
        edit.write(ringed, then_select=[x.id for x in ringed.waypoints if x.id not in old])
        return f"Made {counted(len(sites), 'roundabout')}"

    def _radius(self, scale: float, suited: Callable[[], float]) -> float:
        if not self.properties.is_property_set("radius"):
            self.radius = suited() / scale
        return self.radius * scale
