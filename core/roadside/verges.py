"""The road's body: its verges, its sloping sides and its underside."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Ints
from ..materials import CONCRETE, GRAVEL, STONE, VERGE, Material, slot_of
from ..mesh import Mesh
from ..track.section import GROUND
from .edges import LEFT, RIGHT, SIDES, UP, Edges
from .solids import ends, prism, sheet

_WALL = 0.03  # In road widths: the least drop that is faced with stone.


def verges(edges: Edges) -> Iterator[Mesh]:
    road, section = edges.road, edges.road.section
    verge, depth = section.verge, section.thickness
    grounded = road.spans[edges.rows] == GROUND
    if not (verge or depth) or not grounded.any():
        return
    finish = GRAVEL if road.geometry.track.look.verge_style == "gravel" else VERGE
    for side in SIDES:
        own = edges.only(grounded & edges.free[side])
        rungs = own.rungs
        rails = [rungs.points[side], *([rungs.beside(side, verge)] if verge else [])]
        finishes: list[Material | Ints] = [finish] if verge else []
        if (falls := depth + rungs.drops[side]).any():
            # Where there is no room to slope out it goes straight down, as a wall if that is far.
            out = np.clip(rungs.rooms[side] - verge, 0.0, falls)[:, None]
            foot = rails[-1] + out * rungs.outward[side] - falls[:, None] * UP
            rails += [foot, rails[0] - depth * UP]
            walled = rungs.drops[side, own.exits] > _WALL * section.width
            usual = finish if verge else CONCRETE
            finishes += [np.where(walled, slot_of(STONE), slot_of(usual)), usual]
        yield from prism(own, side, rails, finishes)
    if depth:
        yield from underside(edges.only(grounded), depth)


def underside(edges: Edges, depth: float) -> Iterator[Mesh]:
    left, right = edges.rungs.points[LEFT], edges.rungs.points[RIGHT]
    rails = [left, right, right - depth * UP, left - depth * UP]
    # A branch may sag between its edges where it leaves the foot of a bank, so its floor is level.
    if (sagging := edges.road.fine[edges.rungs.rows]).any():
        floors = edges.lowest()[sagging] - depth
        rails[3:3] = rails[2].copy(), rails[3].copy()
        rails[3][sagging, 2] = rails[4][sagging, 2] = floors
    for i in range(2, len(rails) - 1):
        yield sheet(edges, rails[i : i + 2], CONCRETE, start=(8.0 + 2.0 * i) * edges.road.width)
    yield ends(edges, rails, CONCRETE)
