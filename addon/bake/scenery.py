"""What stands in a camera's way: the scene's surfaces as they render, without what is baked."""

from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ...core.arrays import Floats
from ..scene.fields import unit_scale
from ..scene.stamps import column
from ..scene.tags import role_of
from ..scene.transforms import lineage

_BAKED = {"car", "model", "wheel", "signal", "signals", "lamp", "former"}
_BATCH = 64  # Rays that follow each other lie close together, and so pass few objects.
_FLAT = 1e-30  # The determinant of a transform that squashes an object to nothing.


@dataclass(eq=False)
class _Shape:
    points: np.ndarray
    triangles: np.ndarray

    @cached_property
    def bounds(self) -> Floats:
        """The middle, and the reach from it along each axis."""
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        return np.array([high + low, high - low], np.float64) / 2.0

    @cached_property
    def tree(self) -> BVHTree:
        return BVHTree.FromPolygons(self.points.tolist(), self.triangles.tolist())


class Scenery:
    """In metres. Blender's own `ray_cast` would visit every car and wheel for every ray."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        shapes: dict[int, _Shape] = {}
        self._shapes, placings = [], []
        for each in bpy.context.evaluated_depsgraph_get().object_instances:
            obj = each.object
            if obj is None or not isinstance(mesh := obj.data, bpy.types.Mesh) or not mesh.polygons:
                continue
            owner = (each.parent or obj).original
            if owner.hide_render or any(role_of(x) in _BAKED for x in lineage(owner)):
                continue
            if abs(each.matrix_world.determinant()) > _FLAT:
                if (key := mesh.as_pointer()) not in shapes:
                    triangles = column(mesh.loop_triangles, "vertices", 3)
                    shapes[key] = _Shape(column(mesh.vertices, "co", 3, np.float32), triangles)
                self._shapes.append(shapes[key])
                placings.append(np.array(each.matrix_world))
        matrices = np.reshape(placings, (-1, 4, 4))
        matrices[:, :3] *= unit_scale(scene)
        self._inverses = np.linalg.inv(matrices)
        middles, reaches = np.reshape([x.bounds for x in self._shapes], (-1, 2, 3)).swapaxes(0, 1)
        middles = np.einsum("nij,nj->ni", matrices[:, :3, :3], middles) + matrices[:, :3, 3]
        reaches = np.einsum("nij,nj->ni", np.abs(matrices[:, :3, :3]), reaches)
        self._lows, self._highs = middles - reaches, middles + reaches

    def first_hits(self, starts: Floats, ends: Floats) -> Floats:
        """The share of each line that lies before the first surface, or infinity if it is clear."""
        shares = np.full(len(starts), np.inf)
        lows, highs = np.minimum(starts, ends), np.maximum(starts, ends)
        for first in range(0, len(starts), _BATCH):
            low, high = lows[first : first + _BATCH], highs[first : first + _BATCH]
            near = (self._lows <= high.max(axis=0)) & (self._highs >= low.min(axis=0))
            for solid in np.flatnonzero(near.all(axis=1)).tolist():
                touching = (low <= self._highs[solid]) & (high >= self._lows[solid])
                if len(rays := first + np.flatnonzero(touching.all(axis=1))):
                    found = self._cast(solid, starts[rays], ends[rays])
                    shares[rays] = np.minimum(shares[rays], found)
        return shares

    def heights(self, points: Floats, reach: float) -> Floats:
        """Of the first surface within that reach above each point, or below if it is negative.

        It is infinite, to that side, where there is none.
        """
        shares = self.first_hits(points, points + np.array([0.0, 0.0, reach]))
        return points[:, 2] + reach * shares

    def _cast(self, solid: int, starts: Floats, ends: Floats) -> list[float]:
        inverse, cast = self._inverses[solid], self._shapes[solid].tree.ray_cast
        origins = starts @ inverse[:3, :3].T + inverse[:3, 3]
        shares = []
        for origin, line in zip(origins, (ends - starts) @ inverse[:3, :3].T, strict=True):
            length = (direction := Vector(line)).length
            distance = cast(origin, direction, length)[3] if length else None
            shares.append(np.inf if distance is None else distance / length)
        return shares
