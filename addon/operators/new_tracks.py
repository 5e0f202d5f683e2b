"""Making tracks: from a shape, a curve or a mesh."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, IntProperty

from ...core.errors import TrackwrightError
from ...core.level import Level, Track
from ...core.track import shapes
from ...core.track.sources import chains, strip_tracks
from ..scene.fields import unit_scale
from ..scene.framing import frame
from ..scene.parts import TRACK, markers, select
from ..scene.sources import read_curves, read_mesh
from ..scene.writer import add_level
from .base import Action, FromSource, active_of_type, leave_edit_mode, length


def _width() -> Any:
    return length("Width", "The road's width", 10.0)


def _smooth() -> Any:
    return BoolProperty(
        name="Smooth",
        description="Run one curve through a few nodes, and keep the racing line optimal",
        options={"SKIP_SAVE"},
    )


def _add(context: bpy.types.Context, tracks: Sequence[Track]) -> str:
    """Add the tracks, and select the last one's start, or its end if that is where work goes on."""
    leave_edit_mode(context)
    parts = add_level(context.scene, Level(tuple(tracks)))
    closed = tracks[-1].nodes[-1].next is not None
    select(context, [markers(parts[-1], TRACK)[0 if closed else -1]])
    return f"Added {', '.join(part.name for part in parts)}"


class TRACKWRIGHT_OT_new_track(Action):
    """Add a track at the 3D cursor"""

    bl_idname = "trackwright.new_track"
    bl_label = "New Track"

    shape: Literal["OVAL", "FIGURE_EIGHT", "NODE"] = EnumProperty(
        name="Shape",
        description="What the track starts as",
        items=(
            ("OVAL", "Oval", "Two straights and two bends", "MESH_CAPSULE", 0),
            ("FIGURE_EIGHT", "Figure-Eight", "Two loops and a bridge", "FORCE_VORTEX", 1),
            ("NODE", "One Node", "A start to extend from", "DOT", 2),
        ),
    )
    size: float = length("Size", "The distance from one end of the shape to the other", 200.0)
    width: float = _width()
    nodes: int = IntProperty(
        name="Nodes", description="How many nodes", default=32, min=8, soft_max=200, max=50_000
    )
    smooth: bool = _smooth()

    def run(self, context: bpy.types.Context) -> str:
        size, width = self.metres(context, "size"), self.metres(context, "width")
        if self.smooth and not self.properties.is_property_set("nodes"):
            self.nodes = 12
        make = {"OVAL": shapes.oval, "FIGURE_EIGHT": shapes.figure_eight}.get(self.shape)
        points = make(size, self.nodes) if make else np.zeros((1, 3))
        points += np.array(context.scene.cursor.location) * unit_scale(context.scene)
        track = shapes.track_through("Track", points, width, closed=make is not None)
        if self.smooth:
            track = replace(shapes.suited(track), shape="smooth", keep_optimal=True)
        if not self.options.is_repeat:
            frame(context, [node.position for node in track.nodes], from_above=True)
        return _add(context, [track])


class TRACKWRIGHT_OT_track_from_curve(FromSource):
    """Add a track along each spline of the active curve"""

    bl_idname = "trackwright.track_from_curve"
    bl_label = "Track from Curve"
    wanted = "Select a curve"

    spacing: float = length(
        "Spacing", "The distance between nodes on Bézier and NURBS splines", 10.0
    )
    width: float = _width()
    smooth: bool = _smooth()

    @classmethod
    def sources(cls, context: bpy.types.Context) -> list[bpy.types.Object]:
        return active_of_type(context, "CURVE")

    def build(self, context: bpy.types.Context, sources: list[bpy.types.Object]) -> str:
        (obj,), width = sources, self.metres(context, "width")
        lines = read_curves(context, sources, self.metres(context, "spacing"))
        if not lines:
            raise TrackwrightError(f"{obj.name} has no spline of two points or more.")
        tracks = [shapes.track_through(obj.name, p, width, closed=closed) for p, closed in lines]
        return _add(context, tracks)


class TRACKWRIGHT_OT_track_from_mesh(FromSource):
    """Add a track along an edge loop or a strip of quads. In Edit Mode, use the selection"""

    bl_idname = "trackwright.track_from_mesh"
    bl_label = "Track from Mesh"
    wanted = "Select a mesh"

    width: float = length(
        "Width", "The road's width along an edge loop. Quads give their own", 10.0
    )
    smooth: bool = _smooth()

    @classmethod
    def sources(cls, context: bpy.types.Context) -> list[bpy.types.Object]:
        return active_of_type(context, "MESH")

    def build(self, context: bpy.types.Context, sources: list[bpy.types.Object]) -> str:
        (obj,), width = sources, self.metres(context, "width")
        mesh = read_mesh(context, obj)
        if mesh.faces:
            return _add(context, strip_tracks(obj.name, mesh.vertices, mesh.faces))
        if not mesh.edges:
            raise TrackwrightError(f"{obj.name} has no edges selected; select an edge loop.")
        tracks = [
            shapes.track_through(obj.name, mesh.vertices[path], width, closed=closed)
            for path, closed in chains(mesh.edges)
        ]
        return _add(context, tracks)
