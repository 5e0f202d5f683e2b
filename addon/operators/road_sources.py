"""Making many roads at once: a grid, or along a mesh's edges or curves."""

from collections.abc import Iterable, Sequence
from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty

from ...core.arrays import Floats
from ...core.city import edits, generate
from ...core.city.presets import PRESETS
from ...core.errors import TrackwrightError
from ...core.level import Control, Roads, RoadType, Vec3
from ..scene.fields import unit_scale
from ..scene.framing import frame, positions_in
from ..scene.ownership import is_local
from ..scene.parts import ROADS, active_part
from ..scene.properties import LinkSettings, WaypointSettings
from ..scene.reader import read_level
from ..scene.sources import read_curves, read_mesh
from ..scene.typed import declaration
from ..scene.writer import new_part
from ..wording import counted
from .base import Action, Edit, FromSource, active_of_type, leave_edit_mode, length, place

_APART = 30.0  # Metres between a new grid and what is there.


def road_type(description: str) -> Any:
    items = declaration(LinkSettings, "type").keywords["items"]
    return EnumProperty(name="Type", description=description, items=items, default="street")


def _control(default: str) -> Any:
    return EnumProperty(
        name="Junctions",
        description="What governs each junction",
        items=declaration(WaypointSettings, "control").keywords["items"],
        default=default,
    )


def _blocks(name: str) -> Any:
    description = f"How many {name.lower()} of blocks"
    return IntProperty(name=name, description=description, default=3, min=1, soft_max=20, max=100)


def add_roads(context: bpy.types.Context, roads: Roads) -> str:
    """Add to the scene's roads, so that old and new can be connected, and select what is new."""
    part = active_part(context, ROADS)
    if part is None or not is_local(part):
        part = new_part(context.scene, ROADS, "Roads")
    edit = Edit(context, part, ROADS)
    leave_edit_mode(context)
    whole = edits.add(edit.data, roads, edit.new_ids)
    edit.write(whole, then_select=[each.id for each in whole.waypoints[len(edit.items) :]])
    junctions = edits.count_junctions(roads)
    return f"Added {counted(len(roads.links), 'road')} with {counted(junctions, 'junction')}"


def _free_place(scene: bpy.types.Scene, width: float, depth: float) -> Vec3:
    """The 3D cursor, or if an area of that size there would cover the level, east of the level."""
    x, y, z = (each * unit_scale(scene) for each in scene.cursor.location[:])
    taken = positions_in(read_level(scene))
    reach = width / 2.0 + _APART, depth / 2.0 + _APART
    if any(abs(each[0] - x) < reach[0] and abs(each[1] - y) < reach[1] for each in taken):
        x = max(each[0] for each in taken) + reach[0]
    return x, y, z


class TRACKWRIGHT_OT_city_grid(Action):
    """Add a grid of streets at the 3D cursor, or beside whatever roads and tracks are there"""

    bl_idname = "trackwright.city_grid"
    bl_label = "City Grid"

    columns: int = _blocks("Columns")
    rows: int = _blocks("Rows")
    block_x: float = length("Block X", "The distance between streets along X", 80.0)
    block_y: float = length("Block Y", "The distance between streets along Y", 80.0)
    type: RoadType = road_type("The preset for the roads")
    control: Control = _control("light")
    location: Sequence[float] = place("The middle of the grid")

    def run(self, context: bpy.types.Context) -> str:
        block = self.metres(context, "block_x"), self.metres(context, "block_y")
        free = _free_place(context.scene, self.columns * block[0], self.rows * block[1])
        roads = generate.city_grid(
            self.columns,
            self.rows,
            block,
            centre=self.position(context, free),
            like=PRESETS[self.type],
            control=self.control,
        )
        message = add_roads(context, roads)
        if not self.options.is_repeat:
            frame(context, [each.position for each in roads.waypoints], from_above=True)
        return message


class _FromEdges(FromSource):
    type: RoadType = road_type("The preset for the roads")
    control: Control = _control("none")
    reach: float = length(
        "Merge Distance", "Join points, and ends to roads, that are this close", 2.0, 0.0
    )

    def add(
        self, context: bpy.types.Context, vertices: Floats, edges: Iterable[Sequence[int]]
    ) -> str:
        reach, like = self.metres(context, "reach"), PRESETS[self.type]
        roads = generate.roads_from_edges(
            vertices, edges, reach=reach, like=like, control=self.control
        )
        return add_roads(context, roads)


class TRACKWRIGHT_OT_roads_from_mesh(_FromEdges):
    """Add a road along each edge, and find the junctions. In Edit Mode, use the selection"""

    bl_idname = "trackwright.roads_from_mesh"
    bl_label = "Roads from Mesh"
    wanted = "Select a mesh"

    @classmethod
    def sources(cls, context: bpy.types.Context) -> list[bpy.types.Object]:
        return active_of_type(context, "MESH")

    def build(self, context: bpy.types.Context, sources: list[bpy.types.Object]) -> str:
        (obj,) = sources
        mesh = read_mesh(context, obj)
        if not mesh.edges:
            raise TrackwrightError(f"{obj.name} has no edges selected; select the roads' edges.")
        return self.add(context, mesh.vertices, mesh.edges)


class TRACKWRIGHT_OT_roads_from_curves(_FromEdges):
    """Add a road along each spline of the selected curves, and find the junctions"""

    bl_idname = "trackwright.roads_from_curves"
    bl_label = "Roads from Curves"
    wanted = "Select one or more curves"

    spacing: float = length(
        "Spacing", "The distance between waypoints on Bézier and NURBS splines", 15.0
    )

    @classmethod
    def sources(cls, context: bpy.types.Context) -> list[bpy.types.Object]:
        objects = context.view_layer.objects
        if not objects.selected:
            return active_of_type(context, "CURVE")
        return [obj for obj in objects.selected if obj.type == "CURVE"]

    def build(self, context: bpy.types.Context, sources: list[bpy.types.Object]) -> str:
        lines = read_curves(context, sources, self.metres(context, "spacing"))
        if not lines:
            raise TrackwrightError(f"{sources[0].name} has no spline of two points or more.")
        return self.add(context, *generate.line_edges(lines))
