"""A flat, green mesh to sculpt hills from."""

import bpy
import numpy as np

from ...core.level import Vec3
from ...core.materials import Material
from ...core.mesh import Mesh, plan_uvs
from . import journal
from .fields import unit_scale
from .surfaces import material, shape_mesh

_MEADOW = Material("Meadow", (0.14, 0.25, 0.07))
_CELLS = 128
_SMALLEST = 50.0  # Road widths.
_SUNK = 0.01  # Road widths. Level with the road, it would flicker through.


def add_ground(scene: bpy.types.Scene, places: list[Vec3], width: float) -> bpy.types.Object:
    """A square under these places, twice as wide as they are. It is the artist's from then on."""
    low, high, scale = np.min(places, axis=0), np.max(places, axis=0), unit_scale(scene)
    size = max(2.0 * float((high - low)[:2].max()), _SMALLEST * width)
    x, y = np.meshgrid(*[np.linspace(-size / 2.0, size / 2.0, _CELLS + 1)] * 2)
    vertices = np.stack([x, y, 0.0 * x], axis=-1).reshape(-1, 3)
    firsts = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    corners = (firsts + np.array([0, 1, _CELLS + 2, _CELLS + 1])).ravel()
    grid = Mesh(
        vertices=vertices,
        corners=corners,
        uvs=plan_uvs(vertices[corners]),
        sides=np.full(len(firsts), 4),
        slots=np.zeros(len(firsts), np.int64),
        materials=(_MEADOW,),
        smooth=True,
    )
    mesh = bpy.data.meshes.new("Terrain")
    shape_mesh(mesh, grid, scale)
    mesh.materials.append(material(*_MEADOW, roughness=1.0))
    obj = bpy.data.objects.new("Terrain", mesh)
    obj.location = np.append((low + high)[:2] / 2.0, low[2] - _SUNK * width) / scale
    journal.link(scene.collection.objects, obj)
    return obj
