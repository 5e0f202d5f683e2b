"""Solids beside the roads, as meshes whose corners stay sharp."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..arrays import Floats, rightward, unit
from ..materials import TOWN_MATERIALS, Material
from ..mesh import Mesh, plan_uvs, polygons, weld
from ..roadside.edges import UP
from ..roadside.solids import box_faces, normals_of
from .edges import NONE, Edges
from .paths import PathPoint

_SPECK = 1e-6  # Square metres.
_ALIKE = 1e-3


def flats(material: Material, faces: Floats) -> Mesh:
    """Separate faces from (faces, sides, 3), without those that have no area.

    A wall's UVs run along it and up, at the scale of the ground's.
    """
    normals = normals_of(faces)
    areas = np.linalg.norm(normals, axis=1)
    faces, normals, areas = (each[areas > _SPECK] for each in (faces, normals, areas))
    along = (faces[..., :2] * rightward(-unit(normals))[:, None]).sum(axis=2)
    steep = (np.abs(normals[:, 2]) < 0.5 * areas)[:, None, None]
    flat = np.where(steep, np.stack([along, faces[..., 2]], axis=2), faces[..., :2])
    return in_town_slots(polygons(material, faces, plan_uvs(flat)))


def sheet(material: Material, faces: Floats) -> Mesh:
    """The same as one smooth surface."""
    return weld([flats(material, faces)])


def in_town_slots(mesh: Mesh) -> Mesh:
    slots = np.array([TOWN_MATERIALS.index(each) for each in mesh.materials])
    return replace(mesh, materials=TOWN_MATERIALS, slots=slots[mesh.slots])


def band(material: Material, *rails: Floats) -> Mesh:
    """One smooth surface over rails from `Edges.beside`. Going outwards, it faces up."""
    quads = [np.stack([a[:, 0], b[:, 0], b[:, 1], a[:, 1]], axis=1) for a, b in pairwise(rails)]
    return sheet(material, np.concatenate(quads))


def caps(material: Material, edges: Edges, rails: Sequence[Floats]) -> Mesh:
    """A face at each end that the next piece does not match. The rails go out over the top."""
    outlines = np.stack(rails, axis=2)
    steps = np.abs(outlines[:, 1] - outlines[edges.following, 0]).max(axis=(1, 2))
    met = (edges.following != NONE) & (steps < _ALIKE)
    entered = np.zeros(len(edges), np.bool_)
    entered[edges.following[met]] = True
    return flats(material, np.concatenate([outlines[~entered, 0, ::-1], outlines[~met, 1]]))


def prism(
    edges: Edges, outline: Sequence[tuple[Floats | float, Floats | float]], *finishes: Material
) -> Iterator[Mesh]:
    """A finish is for the face from one point of the outline to the next. The last goes on."""
    rails = [edges.beside(*each) for each in outline]
    for i, pair in enumerate(pairwise(rails)):
        yield band(finishes[min(i, len(finishes) - 1)], *pair)
    yield caps(finishes[-1], edges, rails)


def placed(
    point: PathPoint, ahead: Sequence[float] | Floats, aside: Sequence[float] | Floats
) -> Floats:
    """(len(ahead), len(aside), 3): level with a point of a path, so far on and to its right."""
    forward = np.array((np.cos(point[3]), np.sin(point[3]), 0.0))
    right = np.array((forward[1], -forward[0], 0.0))
    found: Floats = np.outer(ahead, forward)[:, None] + np.outer(aside, right) + point[:3]
    return found


def footprint(point: PathPoint, length: float, breadth: float) -> Floats:
    """(4, 3): a level rectangle round a point of a path, facing up."""
    corners = placed(point, (-length / 2.0, length / 2.0), (-breadth / 2.0, breadth / 2.0))
    return corners.reshape(4, 3)[[0, 1, 3, 2]]


def blocks(material: Material, bottoms: Floats, tops: Floats) -> Mesh:
    """Between quads that face up, each (blocks, 4, 3)."""
    return flats(material, box_faces(bottoms, tops))


def upright(material: Material, lines: Floats, low: float, high: float) -> Mesh:
    """Faces between two heights over (lines, 2, 3), which run from left to right before them."""
    return flats(material, np.concatenate([lifted(lines, low), lifted(lines[:, ::-1], high)], 1))


def lifted(points: Floats, height: Floats | float) -> Floats:
    found: Floats = points + UP * np.expand_dims(height, -1)
    return found
