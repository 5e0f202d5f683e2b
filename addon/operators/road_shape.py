"""Laying roads on the terrain, and building their mesh."""

import bpy

from ...core.city.network import compile_roads
from ...core.city.paving import paving
from ...core.errors import TrackwrightError
from ..scene.parts import ROADS
from ..scene.surfaces import write_road_mesh
from .base import Edit, PartAction
from .track_shape import Drop


class TRACKWRIGHT_OT_drop_roads(Drop, bpy.types.Operator):
    """Put the selected waypoints, or all of them, on the surface below"""

    bl_idname = "trackwright.drop_roads"
    kind = ROADS


class TRACKWRIGHT_OT_build_road_mesh(PartAction, bpy.types.Operator):
    """Build or refresh a UV-mapped mesh of the roads and junctions, with their markings"""

    bl_idname = "trackwright.build_road_mesh"
    bl_label = "Build Road Mesh"
    kind = ROADS

    def edit(self, edit: Edit) -> str:
        network = compile_roads(edit.data)
        if not network.lanes:
            raise TrackwrightError(f"{edit.part.name} has no road yet; connect two waypoints.")
        return f"Built {write_road_mesh(edit.part, paving(network), edit.scale).name}"
