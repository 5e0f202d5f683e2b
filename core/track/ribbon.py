"""A track's visible surface, with its paint. What stands beside it is in `roadside`."""

from dataclasses import replace

import numpy as np

from ..arrays import Bools
from ..materials import ASPHALT, DIRT, GRASS, ICE, TRACK_MATERIALS, slot_of
from ..mesh import Mesh, polygons
from .geometry import TrackGeometry
from .markings import markings
from .roadway import COLUMNS, Roadway, roadway_of
from .strips import SPARE, Strip, cut, strip_mesh

_SLOTS = np.array([slot_of(each) for each in (ASPHALT, DIRT, GRASS, ICE)])
"""For each word of `surface`."""


def track_surfaces(geometry: TrackGeometry) -> Mesh:
    if not len(geometry.sectors):
        nothing = polygons(ASPHALT, np.empty((0, 4, 3)))
        return replace(nothing, materials=TRACK_MATERIALS, spare=SPARE)
    return ribbon(roadway_of(geometry))


def ribbon(road: Roadway) -> Mesh:
    return strip_mesh(road, _surface(road), markings(road))


def _surface(road: Roadway) -> list[Strip]:
    """The road's whole width, and then the columns of the mouths from left to right."""

    def strip(keep: Bools | None, left: float, right: float) -> Strip:
        rows, along = cut(road.marks, keep)
        sides = np.full_like(along, left), np.full_like(along, right)
        return Strip(rows, along, *sides, road.lifts[rows], _SLOTS[road.surfaces[rows]])

    if not road.mouths:
        return [strip(None, 0.0, 1.0)]
    fine = road.fine[road.marks[:-1].astype(np.int64)]
    columns = (strip(fine, i / COLUMNS, (i + 1) / COLUMNS) for i in range(COLUMNS))
    return [strip(~fine, 0.0, 1.0), *columns]
