"""The one kind of mesh, for Blender and for files: made in parts, which are then welded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Bools, Floats, Ints
from .materials import Material

_DECIMALS = 4  # Vertices that round to the same tenth of a millimetre are one.
_UV_METRES = 10.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Mesh:
    """Faces, each wound anticlockwise as seen from its front."""

    vertices: Floats
    """(vertices, 3), in metres."""
    corners: Ints
    """Each corner's vertex, face after face."""
    uvs: Floats
    """(corners, 2)."""
    sides: Ints
    """How many corners each face has."""
    slots: Ints
    """Each face's place in `materials`."""
    materials: tuple[Material, ...]
    spare: int = 0
    """So many of the last materials need no slot in Blender until a face wears them."""
    smooth: bool = False
    """Whether faces that share an edge are shaded as one surface."""
    places: NDArray[np.float32] | None = None
    """(corners, 3), on a track: the share of its link that lies behind each corner, the share of
    the road that lies to its left, and a number for the link. Moving a node changes none of them.
    """

    @property
    def starts(self) -> Ints:
        """Each face's first corner."""
        return np.cumsum(self.sides) - self.sides

    @cached_property
    def faces(self) -> tuple[tuple[int, ...], ...]:
        """Each face's vertices."""
        corners, bounds = self.corners.tolist(), [*self.starts.tolist(), len(self.corners)]
        return tuple(tuple(corners[start:end]) for start, end in pairwise(bounds))


def plan_uvs(points: Floats) -> Floats:
    """UVs that map the ground plane, one unit to ten metres."""
    return np.stack([points[..., axis] / _UV_METRES for axis in (0, 1)], axis=-1)


def polygons(material: Material, points: Floats, uvs: Floats | None = None) -> Mesh:
    """Separate faces from (faces, sides, 3). `uvs` is (faces, sides, 2), or None for `plan_uvs`."""
    count, sides, _ = points.shape
    return Mesh(
        vertices=points.reshape(-1, 3),
        corners=np.arange(count * sides),
        uvs=(plan_uvs(points) if uvs is None else uvs).reshape(-1, 2),
        sides=np.full(count, sides),
        slots=np.zeros(count, np.int64),
        materials=(material,),
    )


def weld(parts: Sequence[Mesh]) -> Mesh:
    """One mesh from one part or more, in which vertices that coincide are shared.

    Vertices are sorted by x, y and z. Faces and materials keep their order, and a material that no
    face wears keeps its slot. A face is left out if two of its corners have become one, or if an
    earlier face has the same vertices; its vertices stay.
    """
    materials = tuple(dict.fromkeys(each for part in parts for each in part.materials))
    slots = [
        np.array([materials.index(each) for each in part.materials], np.int64)[part.slots]
        for part in parts
    ]
    points = np.concatenate([part.vertices for part in parts]).round(_DECIMALS) + 0.0  # No -0.0.
    firsts, shared = _distinct(points)
    offsets = np.cumsum([0, *(len(part.vertices) for part in parts[:-1])])
    corners = shared[
        np.concatenate([part.corners + at for part, at in zip(parts, offsets, strict=True)])
    ]
    sides = np.concatenate([part.sides for part in parts])
    kept = _sound_faces(corners, sides)
    kept_corners = np.repeat(kept, sides)
    return Mesh(
        vertices=points[firsts],
        corners=corners[kept_corners],
        uvs=np.concatenate([part.uvs for part in parts])[kept_corners],
        sides=sides[kept],
        slots=np.concatenate(slots)[kept],
        materials=materials,
    )


def joined(parts: Sequence[Mesh]) -> Mesh:
    """The parts as they are, in one mesh. They have the first one's materials, and all or none have
    `places`.
    """
    if len(parts) == 1:
        return parts[0]
    offsets = np.cumsum([0, *(len(part.vertices) for part in parts[:-1])])
    return replace(
        parts[0],
        corners=np.concatenate([x.corners + at for x, at in zip(parts, offsets, strict=True)]),
        **{
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in ("vertices", "uvs", "sides", "slots", "places")
            if getattr(parts[0], name) is not None
        },
    )


def trimmed(mesh: Mesh, values: Floats) -> Mesh:
    """The part in which a value, which each vertex has, is positive. Cut faces keep their order."""
    here, starts = mesh.corners, mesh.starts
    kept = (values > 0.0).take(here)
    if kept.all():
        return mesh
    following = np.arange(1, len(here) + 1)
    following[starts + mesh.sides - 1] = starts
    crosses = kept != kept.take(following)
    cuts = np.flatnonzero(crosses)
    ends = np.column_stack([here[cuts], here[following[cuts]]])
    firsts, shared = _distinct(np.sort(ends, axis=1))
    shares = values[ends[:, :1]] / (values[ends[:, :1]] - values[ends[:, 1:]])
    begin, end = mesh.vertices[ends[firsts].T]
    vertices = np.concatenate([mesh.vertices, begin + shares[firsts] * (end - begin)])

    # Each corner gives itself if it is kept, and then the point at which its edge is cut.
    counts = kept.astype(np.int64) + crosses
    sources, new = np.repeat(np.arange(len(here)), counts), np.cumsum(counts)[cuts] - 1
    corners = here.take(sources)
    corners[new] = len(mesh.vertices) + shared

    def carried(table: NDArray[Any]) -> NDArray[Any]:
        found = table.take(sources, axis=0)
        found[new] += shares * (table[following[cuts]] - table[cuts])
        return found

    sides, used = np.add.reduceat(counts, starts), np.bincount(corners, None, len(vertices)) > 0
    return replace(
        mesh,
        vertices=vertices.compress(used, axis=0),
        corners=(np.cumsum(used) - 1).take(corners),
        uvs=carried(mesh.uvs),
        sides=sides[sides > 0],
        slots=mesh.slots[sides > 0],
        places=None if mesh.places is None else carried(mesh.places),
    )


def _distinct(rows: Floats | Ints) -> tuple[Ints, Ints]:
    """Where each distinct row first is, in sorted order, and which of those each row is.

    `np.unique` gives the same, several times slower.
    """
    order = np.lexsort(rows.T[::-1])
    ordered, new = rows[order], np.ones(len(rows), np.bool_)
    new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    places = np.empty(len(rows), np.int64)
    places[order] = np.cumsum(new) - 1
    return order[new], places


def _sound_faces(corners: Ints, sides: Ints) -> Bools:
    """Which faces use no vertex twice, and are the first with their vertices."""
    sound, ends = np.zeros(len(sides), np.bool_), np.cumsum(sides)
    for count in np.unique(sides):
        faces = np.flatnonzero(sides == count)
        rows = np.sort(corners[ends[faces, None] + np.arange(-count, 0)], axis=1)
        firsts = _distinct(rows)[0]
        sound[faces[firsts]] = np.diff(rows[firsts], axis=1).all(axis=1)
    return sound
