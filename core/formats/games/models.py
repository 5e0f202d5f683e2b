"""The model of a level: its scene's, or its roads' own meshes, with all that a game needs."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ... import materials as made
from ...arrays import Floats
from ...check import CompiledLevel
from ...level import Surface
from ...materials import Material
from ...terrain.plain.floors import carried, upward
from ...terrain.plain.ground import plain_ground
from ...terrain.plain.sites import Site, town_site, track_site
from ...track.geometry import TrackGeometry, compile_track
from ...track.ribbon import track_surfaces
from ...track.section import usual_width
from ..format import Export
from ..model import Model, Part
from .batches import refuse_unsound
from .road_parts import solids_of, town_part, track_part
from .triangles import triangulated

_NEAR = 0.05  # In road widths: a surface this near to a track's is its road.
_GROUNDS: dict[Surface, Material] = {
    "asphalt": made.PAVEMENT,
    "dirt": made.GRAVEL,
    "grass": made.VERGE,
    "ice": Material("Snow", (0.8, 0.83, 0.86)),
}
"""None is the colour of a road with that surface, which would not show on it."""


def model_of(export: Export, compiled: CompiledLevel) -> Model:
    """Every track has a road to drive on, and there is ground beside it."""
    tracks = [each for each in compiled.tracks if len(each.sectors)]
    towns = [compiled.roads] if compiled.roads.lanes else []
    if export.read_model:
        model = export.read_model()
    else:
        model = Model(parts=(*map(track_part, tracks), *map(town_part, towns)))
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
    """The triangles that face up, and have a surface to drive on."""
    found = [np.empty((0, 3, 3))]
    for part in parts:
        refuse_unsound(part)
        mesh, (corners, faces) = part.mesh, triangulated(part.mesh)
        driven = np.array([each not in (None, "wall") for each in part.solids], np.bool_)
        found.append(mesh.vertices[mesh.corners[corners[driven[mesh.slots[faces]]]]])
    return upward(np.concatenate(found))
