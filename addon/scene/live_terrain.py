"""Keeping fitted terrains in step with the scene's roads.

A scene's terrains share one node tree, and through it two meshes: the survey and the bores. Those
are in no collection, so nothing shows, renders, exports or picks them. The tree records which roads
they stand for, so an undo is just another change.
"""

import math
import zlib
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.app import handlers
from bpy.props import FloatProperty
from mathutils.geometry import delaunay_2d_cdt

from ...core.arrays import Floats, Ints
from ...core.errors import TrackwrightError
from ...core.terrain.survey import survey
from ...core.terrain.works import Works, town_works, track_works
from . import drags, journal, live
from .fields import unit_scale
from .ownership import is_local
from .parts import TRACK
from .stamps import items_of, set_column
from .tags import set_role
from .terrain import FitRecord, fits_of, fitted
from .terrain_nodes import BORE_SIZE, BORES, LIMITS, SLOPE, SURVEY, WELD, wire_up
from .typed import Attached

NAME = "Fit Terrain"
GENTLEST, STEEPEST = 5.0, 80.0
"""Degrees."""
_WELD = 5e-4  # Of the road's width: far under the shortest edge, and over float32's rounding.


class TerrainSettings(Attached[bpy.types.Scene]):
    attached = bpy.types.Scene, "trackwright_terrain"

    slope: float = FloatProperty(
        name="Slope",
        description="How steeply the ground is cut and filled beside the roads",
        default=math.radians(34.0),
        min=math.radians(GENTLEST),
        max=math.radians(STEEPEST),
        subtype="ANGLE",
        options=set(),
    )


@dataclass
class _State:
    busy: bool = False
    problem: str = ""


_state = _State()


def scene_works(scene: bpy.types.Scene) -> list[Works]:
    """Of each track and town that has any road."""
    found = (view.derive(_works_of) for _, view in live.views(scene))
    return [each for each in found if len(each.edges) or each.bores]


def fit(scene: bpy.types.Scene, terrains: list[bpy.types.Object]) -> None:
    """Give each the modifier, or turn on the one that it has."""
    for obj in terrains:
        if not fits_of(obj):
            modifier: Any = obj.modifiers.new(NAME, "NODES")
            journal.on_failure(obj.modifiers.remove, modifier)
            modifier.node_group = next(iter(_trees(scene)), None) or _new_tree()
            modifier.show_in_editmode = False
        journal.put(fits_of(obj)[0], show_viewport=True, show_render=True)
    _follow(scene)


def follow(scene: bpy.types.Scene) -> None:
    """Bring the scene's terrains up to date, unless that must wait for a drag to end."""
    if _state.busy or drags.current() or scene != bpy.context.scene:
        return
    _state.busy = True
    try:
        with suppress(TrackwrightError):
            _follow(scene)
    finally:
        _state.busy = False


def _trees(scene: bpy.types.Scene) -> list[bpy.types.NodeTree]:
    found = (fit.node_group for obj in fitted(scene) for fit in fits_of(obj))
    return list(dict.fromkeys(each for each in found if each and is_local(each)))


def _follow(scene: bpy.types.Scene) -> None:
    if not (trees := _trees(scene)):
        return
    works, scale = scene_works(scene), unit_scale(scene)
    slope = math.tan(TerrainSettings.of(scene).slope)
    uv_maps = sorted({each.name for obj in fitted(scene) for each in obj.data.uv_layers})
    digests = [view.derive(_digest_of) for _, view in live.views(scene)]
    source = f"{zlib.crc32(repr((digests, slope, scale, uv_maps)).encode()):x}"
    for tree in trees:
        if FitRecord.of(tree).source != source:
            _write(tree, works, slope, scale, uv_maps)
            journal.put(FitRecord.of(tree), source=source)


def _works_of(view: live.AnyView) -> Works:
    return track_works(view.compiled) if view.kind is TRACK else town_works(view.compiled)


def _digest_of(view: live.AnyView) -> int:
    works, digest = view.derive(_works_of), 0
    for each in (works.beds, works.filled_beds, works.bores):
        digest = zlib.crc32(np.asarray(each, np.float32).tobytes(), digest)
    return digest


def _new_tree() -> bpy.types.NodeTree:
    tree: Any = bpy.data.node_groups.new(NAME, "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    FitRecord.of(tree).source = ""
    return tree


def _write(tree: Any, works: list[Works], slope: float, scale: float, uv_maps: list[str]) -> None:
    if not tree.nodes:
        wire_up(tree, uv_maps)
        for name in (SURVEY, BORES):
            obj = bpy.data.objects.new(f"Terrain {name}", bpy.data.meshes.new(f"Terrain {name}"))
            set_role(obj, "earthworks")
            tree.nodes[name].inputs["Object"].default_value = obj
    plan, bores = (tree.nodes[name].inputs["Object"].default_value.data for name in (SURVEY, BORES))
    found = survey([x for x in works if len(x.edges)], slope, _triangulate)
    points = np.column_stack([found.points, np.zeros(len(found.points))])
    _shape(plan, points / scale, found.triangles, LIMITS, np.stack(found[2:], axis=1) / scale)
    quads = np.array([quad for each in works for quad in each.bores]).reshape(-1, 3)
    sizes = np.concatenate([np.full(4 * len(each.bores), each.bore_size) for each in works])
    _shape(bores, quads / scale, np.arange(len(quads)).reshape(-1, 4), BORE_SIZE, sizes / scale)
    tree.nodes[SLOPE].outputs[0].default_value = slope
    tree.nodes[WELD].outputs[0].default_value = _WELD * min(x.width for x in works) / scale


def _triangulate(points: Floats, edges: Ints, apart: float) -> tuple[Floats, Ints]:
    vertices, _, faces, *_ = delaunay_2d_cdt(points.tolist(), edges.tolist(), [], 0, apart, False)
    return np.array([each[:] for each in vertices]), np.array(faces)


def _shape(mesh: bpy.types.Mesh, points: Floats, faces: Ints, name: str, values: Floats) -> None:
    mesh.clear_geometry()
    if len(faces):
        mesh.vertices.add(len(points))
        mesh.loops.add(faces.size)
        mesh.polygons.add(len(faces))
        set_column(items_of(mesh.attributes["position"]), "vector", points.astype(np.float32))
        set_column(items_of(mesh.attributes[".corner_vert"]), "value", faces.astype(np.int32))
        starts = np.arange(0, faces.size, faces.shape[1], np.uint32)
        set_column(mesh.polygons, "loop_start", starts)
        kind, key = ("FLOAT", "value") if values.ndim == 1 else ("FLOAT_VECTOR", "vector")
        set_column(items_of(mesh.attributes.new(name, kind, "POINT")), key, values.astype("f4"))
    mesh.update(calc_edges=True)
