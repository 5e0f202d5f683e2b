"""Telling which of the artist's meshes is the ground."""

from collections import Counter
from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import Vector

from ...core.arrays import Floats
from ...core.errors import TrackwrightError
from ...core.terrain.works import Works
from .fields import unit_scale
from .ownership import require_local, why_fixed
from .tags import role_of
from .terrain import fitted
from .transforms import transformed, world_matrix

_SAMPLES = 200  # Of each track or town.
_BROAD = 3.0  # Road widths. Whatever is narrower is a building, a prop or a modelled road.
_LEAST_SHARE = 0.5  # Of the road that must have ground, for that to be obvious.


def could_be_terrain(obj: bpy.types.Object) -> bool:
    return obj.type == "MESH" and role_of(obj) in {"", "scenery"}


def choose_terrains(
    context: bpy.types.Context, name: str, works: Sequence[Works]
) -> list[bpy.types.Object]:
    """The named mesh, or else the selected ones, or else the ground under the roads."""
    if name:
        chosen = [_named(context.scene, name)]
    else:
        # A prop is often still selected, and would be pressed flat.
        least = min(each.width for each in works) / unit_scale(context.scene)
        selected = filter(could_be_terrain, context.view_layer.objects.selected)
        chosen = [obj for obj in selected if np.ptp(_bounds(obj), axis=0)[:2].min() >= least]
    for obj in chosen:
        require_local(obj)
        if not _has_faces(context, obj):
            raise TrackwrightError(f"{obj.name} has no faces; choose the terrain's mesh.")
    if chosen and not any(_is_near(context, obj, works) for obj in chosen + fitted(context.scene)):
        raise TrackwrightError(
            f"No road passes over or under {chosen[0].name}; choose the terrain's mesh."
        )
    if chosen := chosen or fitted(context.scene) or obvious_terrains(context, works):
        return chosen
    raise TrackwrightError(
        "There is no terrain mesh under the road; add one, or select the mesh to fit."
    )


def existing_ground(
    context: bpy.types.Context, works: Sequence[Works], width: float
) -> bpy.types.Object | None:
    """A terrain that is in sight. With no roads yet, any mesh that is broad for such a road."""
    visible = list(filter(could_be_terrain, context.visible_objects))
    found = [obj for obj in visible if obj in fitted(context.scene)]
    if works:
        found = found or obvious_terrains(context, works)
    else:
        breadth = _BROAD * width / unit_scale(context.scene)
        found = [obj for obj in visible if min(obj.dimensions[:2]) >= breadth]
    return max(found, key=lambda obj: obj.select_get(), default=None)


def _is_near(context: bpy.types.Context, obj: bpy.types.Object, works: Sequence[Works]) -> bool:
    """Whether any road is within its bounds, as seen from above."""
    least, most = _bounds(obj)[:, :2] * unit_scale(context.scene)
    for each in works:
        points = np.concatenate([each.edges[:, 0, :2], each.bores[:, 0, :2]])
        if ((points >= least - each.width) & (points <= most + each.width)).all(axis=1).any():
            return True
    return False


def _named(scene: bpy.types.Scene, name: str) -> bpy.types.Object:
    obj = scene.objects.get(name)
    if obj is None:
        raise TrackwrightError(f"The scene has no object called {name}; choose the terrain's mesh.")
    if obj.type != "MESH":
        raise TrackwrightError(f"{name} is not a mesh; choose the terrain's mesh, or convert it.")
    if not could_be_terrain(obj):
        raise TrackwrightError(f"{name} is Trackwright's own; choose the terrain's mesh.")
    return obj


def _has_faces(context: bpy.types.Context, obj: bpy.types.Object) -> bool:
    meshes = obj.data, obj.evaluated_get(context.evaluated_depsgraph_get()).data
    return any(isinstance(each, bpy.types.Mesh) and len(each.polygons) for each in meshes)


def _bounds(obj: bpy.types.Object) -> Floats:
    """(2, 3): its least and greatest corner in the world."""
    corners = transformed(np.array(obj.bound_box), world_matrix(obj))
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def obvious_terrains(context: bpy.types.Context, works: Sequence[Works]) -> list[bpy.types.Object]:
    """The broad mesh that is nearest to the most road, and tiles for the road that it lacks."""
    scale = unit_scale(context.scene)
    breadth = _BROAD * min(each.width for each in works) / scale
    edges = (each.edges[:: len(each.edges) // _SAMPLES + 1, 0] for each in works)
    points = np.concatenate(list(edges)) / scale
    gaps = {}
    for obj in filter(could_be_terrain, context.visible_objects):
        wide, deep, tall = np.ptp(_bounds(obj), axis=0)
        if min(wide, deep) >= max(breadth, tall / 2.0) and not why_fixed(obj):
            gaps[obj] = _gaps(obj, points, breadth)
    chosen, left = [], np.ones(len(points), np.bool_)
    while gaps:
        table = np.array(list(gaps.values()))[:, left]
        votes = Counter(table.argmin(axis=0)[np.isfinite(table).any(axis=0)].tolist())
        if not votes:
            break
        chosen.append(list(gaps)[votes.most_common(1)[0][0]])
        left &= np.isinf(gaps.pop(chosen[-1]))
    return chosen if len(points) and left.mean() <= 1.0 - _LEAST_SHARE else []


def _gaps(obj: bpy.types.Object, points: Floats, breadth: float) -> Floats:
    """How far above or below each point its top is, or infinity where it is not broad."""
    matrix, (least, most) = world_matrix(obj), _bounds(obj)
    inverse, gaps = matrix.inverted_safe(), np.full(len(points), np.inf)
    down = inverse.to_3x3() @ Vector((0.0, 0.0, -1.0))

    def top(x: float, y: float) -> float | None:
        found, at, *_ = obj.ray_cast(inverse @ Vector((x, y, most[2] + breadth)), down)
        return (matrix @ at).z if found else None

    for i in np.flatnonzero(((points >= least) & (points <= most))[:, :2].all(axis=1)):
        x, y, z = points[i].tolist()
        corners = ((x + a * breadth / 2.0, y + b * breadth / 2.0) for a in (-1, 1) for b in (-1, 1))
        if (height := top(x, y)) is not None and any(top(*each) is not None for each in corners):
            gaps[i] = abs(height - z)
    return gaps
