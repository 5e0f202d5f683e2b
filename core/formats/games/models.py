"""The model of a level: its scene's, or its roads' own meshes, with all that a game needs."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ... import materials as made
from ...arrays import Bools, Floats
from ...check import CompiledLevel
from ...city.network import RoadNetwork
from ...city.paving import paving
from ...level import Surface
from ...materials import Material
from ...mesh import Mesh
from ...roadside.assembly import track_mesh
from ...terrain.plain.floors import carried, upward
from ...terrain.plain.ground import plain_ground
from ...terrain.plain.sites import Site, town_site, track_site
from ...track.geometry import TrackGeometry, compile_track
from ...track.ribbon import track_surfaces
from ...track.section import usual_width
from ..format import Export
from ..model import Model, Part, Solid
from .batches import Batch, batches, refuse_unsound
from .triangles import face_normals, normals_of, triangulated

__all__ = ["Batch", "batches", "model_of", "solids_of", "town_part", "track_part", "with_shoulders"]

_LEVEL = 0.75  # The least upward share of the normal of a face that a car can stand on.
_UPRIGHT = 0.2
_NEAR = 0.05  # In road widths: a surface this near to a track's is its road.
_SIDES = made.VERGE.name, made.GRAVEL.name
_GROUNDS: dict[Surface, Material] = {
    "asphalt": made.PAVEMENT,
    "dirt": made.GRAVEL,
    "grass": made.VERGE,
    "ice": Material("Snow", (0.8, 0.83, 0.86)),
}
"""None is the colour of a road with that surface, which would not show on it."""
_SOLIDS: dict[Material, Solid | None] = {
    made.ASPHALT: "asphalt",
    made.PAVEMENT: "asphalt",
    made.DIRT: "dirt",
    made.GRASS: "grass",
    made.MEDIAN: "grass",
    made.ICE: "ice",
    **dict.fromkeys((made.WHITE_PAINT, made.YELLOW_PAINT, made.RED_PAINT, made.LAMP)),
}


def model_of(export: Export, compiled: CompiledLevel) -> Model:
    """Every track has a road to drive on, and there is ground beside it."""
    tracks = [each for each in compiled.tracks if len(each.sectors)]
    towns = [compiled.roads] if compiled.roads.lanes else []
    model = export.model or Model(parts=(*map(track_part, tracks), *map(town_part, towns)))
    parts = model.parts
    for bare in (each for each in tracks if not each.track.look.surface):
        parts += _missing_road(bare, parts)
    if (tracks or towns) and not any(part.role == "terrain" for part in parts):
        surface = tracks[0].track.off_road if tracks else "grass"
        sites = [*map(town_site, towns)]
        sites += [track_site(each) for each in tracks if not _lies_on(each, sites)]
        floors = _floors(part for part in parts if part.role == "road")
        mesh = plain_ground(sites, floors, _GROUNDS[surface])
        parts += (Part(name="Ground", role="terrain", mesh=mesh, solids=(surface,)),)
    return replace(model, parts=parts)


def _lies_on(geometry: TrackGeometry, towns: Iterable[Site]) -> bool:
    """Whether it is a street circuit, for which the ground need only meet the streets."""
    middles, near = geometry.sectors.corners.mean(axis=1), _NEAR * usual_width(geometry)
    streets = (upward(np.concatenate([each.beds, each.decks])) for each in towns)
    return not geometry.track.look.surface and any(carried(x, middles, near).all() for x in streets)


def _missing_road(geometry: TrackGeometry, parts: Iterable[Part]) -> tuple[Part, ...]:
    """The track's own surface, wherever none of the parts is there in its place."""
    track = geometry.track
    mesh = track_surfaces(compile_track(replace(track, look=replace(track.look, surface=True))))
    middles = np.add.reduceat(mesh.vertices[mesh.corners], mesh.starts) / mesh.sides[:, None]
    solids = solids_of(mesh.materials)
    wanted = np.array([each is not None for each in solids])[mesh.slots]
    wanted &= ~carried(_floors(parts), middles, _NEAR * usual_width(geometry))
    corners = wanted.repeat(mesh.sides)
    mesh = replace(mesh, corners=mesh.corners[corners], uvs=mesh.uvs[corners], places=None)
    mesh = replace(mesh, sides=mesh.sides[wanted], slots=mesh.slots[wanted])
    return (Part(name=track.name, role="road", mesh=mesh, solids=solids),) if wanted.any() else ()


def _floors(parts: Iterable[Part]) -> Floats:
    """The triangles that cars drive on. A road's sloping side is none, but a banked road is."""
    found = [np.empty((0, 3, 3))]
    for part in parts:
        refuse_unsound(part)
        mesh, (corners, faces) = part.mesh, triangulated(part.mesh)
        least = [
            np.inf
            if solid in (None, "wall")
            else _LEVEL
            if each.name.endswith(_SIDES)
            else _UPRIGHT
            for each, solid in zip(mesh.materials, part.solids, strict=True)
        ]
        triangles = mesh.vertices[mesh.corners[corners]]
        found.append(triangles[_upward(normals_of(triangles)) > np.take(least, mesh.slots[faces])])
    return upward(np.concatenate(found))


def _upward(normals: Floats) -> Floats:
    shares: Floats = normals[:, 2] / np.linalg.norm(normals, axis=1).clip(1e-30)
    return shares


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
    mesh, facing = part.mesh, _upward(face_normals(part.mesh))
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
