"""Where a track or a town lies on the ground, and where it passes over it."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...city.cover import halved, triangles_of
from ...city.network import RoadNetwork
from ...city.roadside import Roadside
from ...city.stretches import BURIED, has_roadside
from ...roadside.assembly import track_edges
from ...roadside.edges import LEFT, RIGHT, Edges
from ...track.geometry import TrackGeometry
from ...track.section import BRIDGE, GROUND, JUMP, TUNNEL
from ..town import town_width
from ..works import outlined

_NONE = np.empty((0, 3, 3))


class Site(NamedTuple):
    """In metres. A tunnel counts as lying on the ground."""

    width: float
    """The road's usual one."""
    rims: Floats
    """(lines, 2, 3): the outline of what lies on the ground, with that on the left."""
    beds: Floats
    """(triangles, 3, 3): roughly what lies there."""
    decks: Floats = _NONE
    """The same for bridges."""
    gaps: Floats = _NONE
    """And for the road that jumps leave out."""


def track_site(geometry: TrackGeometry) -> Site:
    """For a track with a sector or more."""
    edges = track_edges(geometry)
    section, spans = edges.road.section, edges.road.spans[edges.rows]
    shoulder = section.shoulder if geometry.track.look.structures else 0.0
    sides = {GROUND: section.verge, TUNNEL: shoulder, BRIDGE: shoulder, JUMP: 0.0}
    ground, tunnels, decks, gaps = (_laid(edges.only(spans == x), sides[x]) for x in sides)
    rims, beds = (np.concatenate(each) for each in zip(ground, tunnels, strict=True))
    return Site(section.width, rims, beds, decks[1], gaps[1])


def _laid(edges: Edges, side: float) -> tuple[Floats, Floats]:
    """The outline and the triangles of these pieces, with a strip beside each free edge."""
    rungs, bounds = edges.rungs, edges.exits[:, None] - (1, 0)
    rails = [rungs.beside(LEFT, side), *rungs.points, rungs.beside(RIGHT, side)]
    cuts = np.stack(rails, axis=1)[bounds]  # (pieces, 2 ends, 4 from left to right, 3)
    left, right = edges.free
    cuts[~left, :, 0], cuts[~right, :, 3] = cuts[~left, :, 1], cuts[~right, :, 2]
    firsts, lasts = ~np.isin(*bounds.T), ~np.isin(*bounds.T[::-1])
    ends = np.concatenate([cuts[firsts, 0], cuts[lasts, 1, ::-1]])
    across = np.stack([ends[:, :-1], ends[:, 1:]], axis=2).reshape(-1, 2, 3)
    quads = np.stack([cuts[:, 0, :-1], cuts[:, 0, 1:], cuts[:, 1, 1:], cuts[:, 1, :-1]], axis=2)
    rims = np.concatenate([cuts[right, :, 3], cuts[left, ::-1, 0], across])
    return rims, halved(quads.reshape(-1, 4, 3))


def town_site(network: RoadNetwork) -> Site:
    """There must be a lane."""
    width, beds, decks = town_width(network), triangles_of(network.surfaces), _NONE
    if has_roadside(network.roads):
        roadside = Roadside(network)
        beds, decks = (
            np.concatenate(
                [roadside.stretches.triangles(*x), halved(roadside.edges.built(*x).strips())]
            )
            for x in (("ground", "ramp", *BURIED), ("bridge",))
        )
    return Site(width, outlined(beds, np.empty((0, 2, 3)), width).edges, beds, decks)
