"""Our own meshes as parts of a model: what a car finds each of their faces to be."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ... import materials as made
from ...arrays import Bools
from ...city.network import RoadNetwork
from ...city.paving import paving
from ...level import Surface
from ...materials import Material
from ...mesh import Mesh
from ...roadside.assembly import track_mesh
from ...track.geometry import TrackGeometry
from ..model import Part, Solid
from .triangles import face_normals

_LEVEL = 0.75  # The least upward share of the normal of a face that a car can stand on.
_UPRIGHT = 0.2  # A face with less is no road, however steeply that is banked.
_SOLIDS: dict[Material, Solid | None] = {
    made.ASPHALT: "asphalt",
    made.PAVEMENT: "asphalt",
    made.DIRT: "dirt",
    made.GRASS: "grass",
    made.MEDIAN: "grass",
    made.ICE: "ice",
    **dict.fromkeys((made.WHITE_PAINT, made.YELLOW_PAINT, made.RED_PAINT)),
}


def track_part(geometry: TrackGeometry) -> Part:
    """The track's mesh, as Blender builds it."""
    track, mesh = geometry.track, track_mesh(geometry)
    solids = solids_of(mesh.materials, track.off_road)
    part = Part(name=track.name, role="road", mesh=mesh, solids=solids)
    return with_shoulders(part, track.off_road)


def town_part(network: RoadNetwork) -> Part:
    mesh = paving(network)
    part = Part(name="Town", role="road", mesh=mesh, solids=solids_of(mesh.materials))
    return with_shoulders(part, "asphalt")


def solids_of(
    materials: Iterable[Material], off_road: Surface = "grass"
) -> tuple[Solid | None, ...]:
    """For the materials of our own meshes. Give the part to `with_shoulders` afterwards."""
    known = _SOLIDS | {made.VERGE: off_road, made.GRAVEL: off_road}
    return tuple(known.get(each, "wall") for each in materials)


def with_shoulders(part: Part, surface: Surface) -> Part:
    """Our own mesh, with the two materials that serve twice told apart by their shape.

    Concrete is a parapet, and also the shoulder beside it, which gets the `surface`. White is
    paint, and also every other block of a wall.
    """
    mesh, normals = part.mesh, face_normals(part.mesh)
    facing = normals[:, 2] / np.linalg.norm(normals, axis=1).clip(1e-30)
    walls, paint = (
        np.array([each == solid for each in part.solids], np.bool_)[mesh.slots]
        for solid in ("wall", None)
    )
    blocks = _joined(mesh, paint, walls) | (paint & (np.abs(facing) < _UPRIGHT))
    shoulders = walls & (facing > _LEVEL) & ~_joined(mesh, walls, blocks)
    return _recast(_recast(part, blocks, "wall"), shoulders, surface)


def _joined(mesh: Mesh, faces: Bools, to: Bools) -> Bools:
    """Those of the faces that share a vertex with one of `to`, or do so through each other."""
    owners, found = np.repeat(np.arange(len(faces)), mesh.sides), np.zeros_like(faces)
    touched = np.zeros(len(mesh.vertices), np.bool_)
    while to.any():
        touched[mesh.corners[to[owners]]] = True
        to = faces & ~found & (np.bincount(owners, touched[mesh.corners], len(faces)) > 0)
        found |= to
    return found


def _recast(part: Part, faces: Bools, solid: Solid) -> Part:
    """With these faces in slots of their own, which have the same materials."""
    mesh, slots = part.mesh, part.mesh.slots.copy()
    worn, which = np.unique(slots[faces], return_inverse=True)
    slots[faces] = len(mesh.materials) + which
    materials = (*mesh.materials, *(mesh.materials[each] for each in worn))
    mesh = replace(mesh, slots=slots, materials=materials)
    return replace(part, mesh=mesh, solids=(*part.solids, *(solid for _ in worn)))
