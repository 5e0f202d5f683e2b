"""A part as engines draw it: triangles that share their vertices, for one material at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...errors import TrackwrightError
from ...materials import Material
from ..model import Part, Solid
from .triangles import face_normals, sums, triangulated


class Batch(NamedTuple):
    """In metres, on Blender's axes. It has a triangle or more."""

    material: Material
    solid: Solid | None
    positions: Floats
    """(vertices, 3)."""
    normals: Floats
    """(vertices, 3), of length 1."""
    uvs: Floats
    """(vertices, 2), with V running up a picture."""
    colours: Floats | None
    """(vertices, 3), in linear RGB."""
    triangles: Ints
    """(triangles, 3), anticlockwise."""


def batches(part: Part) -> Iterator[Batch]:
    """One for each material that is worn, or several where its faces differ in their solid."""
    mesh = part.mesh
    refuse_unsound(part)
    triangles, faces = triangulated(mesh)
    colours = () if part.colours is None else (part.colours.clip(0.0, 1.0),)
    table = np.hstack([mesh.vertices[mesh.corners], _normals(part), mesh.uvs, *colours])
    table = table.astype(np.float32) + np.float32(0.0)  # As files hold them, and with no -0.0.
    kinds = list(zip(mesh.materials, part.solids, strict=True))
    slots = np.array([kinds.index(each) for each in kinds], np.int64)[mesh.slots[faces]]
    for slot in np.unique(slots).tolist():
        corners = table[triangles[slots == slot]]
        a, b, c = corners[..., :3].astype(np.float64).swapaxes(0, 1)
        corners = corners[np.cross(b - a, c - a).any(axis=1)].reshape(-1, table.shape[1])
        if len(corners):
            rows, shared = _shared(corners)
            painted = rows[:, 8:] if colours else None
            material, solid = kinds[slot]
            yield Batch(material, solid, rows[:, :3], rows[:, 3:6], rows[:, 6:8], painted, shared)


def refuse_unsound(part: Part) -> None:
    tables = {"vertex": part.mesh.vertices, "UV": part.mesh.uvs, "colour": part.colours}
    for noun, table in tables.items():
        if table is not None and not (np.abs(table) < np.finfo(np.float32).max).all():
            raise TrackwrightError(
                f"the mesh of {part.name!r} has a {noun} that is not a finite number; "
                "mend that mesh, or leave it out"
            )


def _shared(corners: np.ndarray) -> tuple[Floats, Ints]:
    """The distinct rows, in the order of their first use, and each triangle's."""
    keys = np.ascontiguousarray(corners).view(f"V{corners.itemsize * corners.shape[1]}").ravel()
    _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return corners[firsts[order]].astype(np.float64), np.argsort(order)[which].reshape(-1, 3)


def _normals(part: Part) -> Floats:
    """(corners, 3). Where the part's own are of no use, a corner takes its face's."""
    mesh = part.mesh
    flat = _unit(face_normals(mesh), np.array((0.0, 0.0, 1.0))).repeat(mesh.sides, axis=0)
    if part.normals is not None:
        return _unit(part.normals, flat)
    if not mesh.smooth or not len(flat):
        return flat
    # Each face counts by its angle at the vertex, as in Blender.
    starts, sides = mesh.starts.repeat(mesh.sides), mesh.sides.repeat(mesh.sides)
    points, places = mesh.vertices[mesh.corners], np.arange(len(flat)) - starts
    before, after = (points[starts + (places + step) % sides] - points for step in (-1, 1))
    angles = np.arctan2(np.linalg.norm(np.cross(before, after), axis=1), (before * after).sum(1))
    return _unit(sums(mesh.corners, angles[:, None] * flat)[mesh.corners], flat)


def _unit(vectors: Floats, otherwise: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    sound = np.isfinite(lengths) & (lengths > 1e-12)
    return np.where(sound, vectors / np.where(sound, lengths, 1.0), otherwise)
