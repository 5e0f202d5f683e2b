"""Making tracks: from a shape, a curve or a mesh."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, IntProperty

from ...core.arrays import Floats
from ...core.errors import TrackwrightError
from ...core.level import LOOKS, Level, Track
from ...core.modelled.middle import roads_in
from ...core.modelled.ribbons import (
    WIDTH,
    ribbon_between,
    smooth_track,
    straight_track,
    usual_tolerance,
)
from ...core.modelled.sweeps import swept
from ...core.track import shapes
from ...core.track.sources import chains, strip_tracks, strips, touching
from ..scene import journal
from ..scene.fields import unit_scale
from ..scene.framing import frame
from ..scene.modelled import give_way, read_faces
from ..scene.parts import TRACK, markers, select
from ..scene.sources import TooDenseError, Wireframe, read_mesh, read_splines, spaced
from ..scene.sweeps import read_sweeps
from ..scene.writer import add_level
from .base import Action, FromSource, active_of_type, edge_tolerance, leave_edit_mode, length

_FEWEST_JOINTS = 3  # Between equal strips. With fewer, they may be tracks that lie side by side.
_COVERED = 0.98  # The share of a mesh that a track runs over if it has no side road.


def _smooth() -> Any:
    return BoolProperty(
        name="Smooth",
        description="Run one curve through a few nodes, and keep the racing line optimal",
        options={"SKIP_SAVE"},
    )


def _add(context: bpy.types.Context, tracks: Sequence[Track], *, modelled: bool = False) -> str:
    """Add the tracks, and select the last one's start, or its end if that is where work goes on."""
    leave_edit_mode(context)
    parts = add_level(context.scene, Level(tuple(tracks)))
    for part, track in zip(parts, tracks, strict=True):
        if modelled and track.shape == "smooth":
            give_way(part)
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
    width: float = length("Width", "The road's width", 10.0)
    nodes: int = IntProperty(
        name="Nodes", description="How many nodes", default=32, min=8, soft_max=200, max=50_000
    )
    smooth: bool = _smooth()

    def run(self, context: bpy.types.Context) -> str:
        size, width = self.metres(context, "size"), self.metres(context, "width")
        if self.smooth and not self.properties.is_property_set("nodes"):
            self.nodes = 12
        eight = partial(shapes.figure_eight, width=width) if self.smooth else shapes.figure_eight
        make = {"OVAL": shapes.oval, "FIGURE_EIGHT": eight}.get(self.shape)
        points = make(size, self.nodes) if make else np.zeros((1, 3))
        points += np.array(context.scene.cursor.location) * unit_scale(context.scene)
        track = shapes.track_through("Track", points, width, closed=make is not None)
        if self.smooth:
            track = replace(
                shapes.suited(track), shape="smooth", keep_optimal=True, look=LOOKS["circuit"]
            )
            if self.shape == "FIGURE_EIGHT":
                track = shapes.bridged(track)
        if not self.options.is_repeat:
            frame(context, [node.position for node in track.nodes], from_above=True)
        return _add(context, [track])


class _TrackFromSource(FromSource):
    smooth: bool = _smooth()
    tolerance: float = edge_tolerance()

    def along(self, context: bpy.types.Context, name: str, ribbon: Floats, closed: bool) -> Track:
        if not self.smooth:
            return straight_track(name, ribbon, closed=closed)
        usual = usual_tolerance(float(np.median(ribbon[:, WIDTH])))
        tolerance = self.tolerance * unit_scale(context.scene) or usual
        return smooth_track(name, ribbon, tolerance, closed=closed)

    def through(self, context: bpy.types.Context, name: str, points: Floats, closed: bool) -> Track:
        """A level road of the operator's width."""
        width = self.metres(context, "width")
        if not self.smooth:
            return shapes.track_through(name, points, width, closed=closed)
        ribbon = np.column_stack([points, np.tile((width, 0.0), (len(points), 1))])
        return self.along(context, name, ribbon, closed)

    def fields(self, *names: str) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        for name in names:
            if name == "tolerance" and not self.tolerance:
                self.layout.prop(self, name, text="Tolerance (Auto)")
            else:
                self.layout.prop(self, name)


class TRACKWRIGHT_OT_track_from_curve(_TrackFromSource):
    """Add a track along each spline of the active curve, as wide and as banked as its bevel"""

    bl_idname = "trackwright.track_from_curve"
    bl_label = "Track from Curve"
    wanted = "Select a curve"

    spacing: float = length(
        "Spacing", "The distance between nodes on Bézier and NURBS splines", 10.0
    )
    width: float = length("Width", "The road's width, unless a bevel gives it", 10.0)
    use_bevel: bool = BoolProperty(
        name="Bevel, Radius and Tilt",
        description="Take the width from the curve's bevel and radius, and the bank from its tilt. "
        "This is the default for a smooth track",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def sources(cls, context: bpy.types.Context) -> list[bpy.types.Object]:
        return active_of_type(context, "CURVE")

    def draw(self, _context: bpy.types.Context) -> None:
        self.fields("smooth", "tolerance" if self.smooth else "spacing", "use_bevel", "width")

    def build(self, context: bpy.types.Context, sources: list[bpy.types.Object]) -> str:
        (obj,), width = sources, self.metres(context, "width")
        spacing, modelled = self.metres(context, "spacing"), False
        if not self.properties.is_property_set("use_bevel"):
            self.use_bevel = self.smooth
        if self.use_bevel:
            sweeps = read_sweeps(context, obj)
            lines = [(swept(each, width), each.closed, each.sampled) for each in sweeps]
            modelled = any(each.profile for each in sweeps)
        else:
            lines = read_splines(context, obj)
        if not lines:
            raise TrackwrightError(f"{obj.name} has no spline of two points or more.")
        rows = [each[:2] for each in lines] if self.smooth else spaced(obj.name, lines, spacing)
        make = self.along if self.use_bevel else self.through
        return _add(context, [make(context, obj.name, *each) for each in rows], modelled=modelled)


class TRACKWRIGHT_OT_track_from_mesh(_TrackFromSource):
    """Add a track along a modelled road or an edge loop. In Edit Mode, use the selection"""

    bl_idname = "trackwright.track_from_mesh"
    bl_label = "Track from Mesh"
    wanted = "Select a mesh"

    width: float = length(
        "Width", "The road's width along an edge loop. Faces give their own", 10.0
    )

    @classmethod
    def sources(cls, context: bpy.types.Context) -> list[bpy.types.Object]:
        return active_of_type(context, "MESH")

    def draw(self, _context: bpy.types.Context) -> None:
        self.fields("smooth", *["tolerance"] * self.smooth, "width")

    def build(self, context: bpy.types.Context, sources: list[bpy.types.Object]) -> str:
        (obj,) = sources
        self.metres(context, "width")  # So that the redo panel shows it in the scene's units.
        try:
            mesh = read_mesh(context, obj)
        except TooDenseError:
            with suppress(TrackwrightError):
                return _add(context, self._on_faces(context, obj), modelled=True)
            raise
        if mesh.faces:
            tracks = self._on_strips(context, obj.name, mesh) or self._on_faces(context, obj)
            return _add(context, tracks, modelled=True)
        if not mesh.edges:
            raise TrackwrightError(f"{obj.name} has no edges selected; select an edge loop.")
        lines = [(mesh.vertices[path], closed) for path, closed in chains(mesh.edges)]
        return _add(context, [self.through(context, obj.name, *each) for each in lines])

    def _on_strips(self, context: bpy.types.Context, name: str, mesh: Wireframe) -> list[Track]:
        """Nothing, unless each road is one strip of quads, whose edges give its gates exactly."""
        try:
            found = strips(mesh.vertices, mesh.faces)
        except TrackwrightError:
            return []
        joints = touching(found)
        if not self.smooth:
            arrayed = joints >= _FEWEST_JOINTS and len({len(gates) for gates, _ in found}) == 1
            return [] if arrayed else strip_tracks(name, mesh.vertices, mesh.faces)
        if joints or sum(len(gates) - (not closed) for gates, closed in found) < len(mesh.faces):
            return []
        ribbons = [(ribbon_between(x[:, 0], x[:, 1], closed=closed), closed) for x, closed in found]
        return [self.along(context, name, *each) for each in ribbons]

    def _on_faces(self, context: bpy.types.Context, obj: bpy.types.Object) -> list[Track]:
        """Such a mesh has no places of its own for nodes, so the track is smooth unless refused."""
        if not self.properties.is_property_set("smooth"):
            self.smooth = True
        tracks = []
        for road in roads_in(obj.name, read_faces(context, obj)):
            if road.covered < _COVERED:
                journal.warn(
                    f"{obj.name} has side roads that the track leaves out; "
                    "fork a branch along each, and use Fit to Surface"
                )
            ribbon = road.ribbon
            if not self.smooth:
                widths = (
                    shapes.polyline_length(ribbon, closed=road.closed) / ribbon[:, WIDTH].mean()
                )
                ribbon = shapes.spread(ribbon, round(2.0 * widths), closed=road.closed)
            tracks.append(self.along(context, obj.name, ribbon, road.closed))
        return tracks
