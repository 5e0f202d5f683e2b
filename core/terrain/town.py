"""What a town asks of the ground."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..arrays import Floats, cross, dot
from ..city.bridges import DECK
from ..city.cover import halved, triangles_of
from ..city.edges import LINING, WING, Edges
from ..city.graph import half_width
from ..city.network import RoadNetwork
from ..city.paths import PathPoint
from ..city.paving import ROAD_HEIGHT
from ..city.roadside import Roadside
from ..city.solids import lifted, placed
from ..city.stretches import BURIED, MOUTH, Stretch, Stretches, has_roadside
from ..city.tunnels import CROWN, vault
from ..track.section import BRIDGE, TUNNEL, Section
from .works import (
    FINEST_IN_LINING,
    HOLE,
    INTO_LINING,
    SINK,
    THRESHOLD,
    Bed,
    End,
    Works,
    limit_works,
    outlined,
)


def town_width(network: RoadNetwork) -> float:
    """The usual width of its roads."""
    halves = sorted(half_width(network.roads.links[lane.links[0]]) for lane in network.lanes)
    return max(2.0 * halves[len(halves) // 2], 1e-3) if halves else 1.0


def town_works(network: RoadNetwork) -> Works:
    width = town_width(network)
    limit_works("The town has", sum(network.link_lengths), width)

    def bed(*triangles: Floats) -> Bed:
        lowered = lifted(np.concatenate(triangles), ROAD_HEIGHT - SINK * width)
        return outlined(lowered, np.empty((0, 2, 3)), width)

    if not (network.lanes and has_roadside(network.roads)):
        return Works(width, bed(triangles_of(network.surfaces)))
    roadside = Roadside(network)
    stretches, edges = roadside.stretches, roadside.edges
    ground, decks = (
        [stretches.triangles(*builds), halved(edges.built(*builds).strips())]
        for builds in (("ground", "ramp"), ("bridge",))
    )
    ends = []
    for point, stretch, beyond in _ends(stretches):
        footway = edges.footway[edges.links == stretch.link].max(initial=0.0)
        section = Section(width, 0.0, 0.0, footway, DECK, CROWN, LINING, WING)
        span = BRIDGE if stretch.build == "bridge" else TUNNEL
        onward = np.array((np.cos(point[3]), np.sin(point[3])))
        ends.append(End(np.array(point[:3]), onward, stretch.half, span, section))
        if span == TUNNEL:
            (decks if beyond == "bridge" else ground).append(_threshold(point, stretch, section))
    bores = _bores(stretches, edges.built(*BURIED), ends)
    return Works(width, bed(*ground), bed(*decks), tuple(ends), bores, FINEST_IN_LINING * LINING)


def _ends(stretches: Stretches) -> Iterator[tuple[PathPoint, Stretch, str]]:
    """Where a road goes onto a bridge or into a tunnel, with what it comes from."""
    for stretch in stretches.roads:
        for point, beyond in stretch.ends():
            onto = stretch.build == "bridge" and beyond in ("ground", "ramp")
            if onto or (stretch.build == "mouth" and beyond != "tunnel"):
                yield point, stretch, beyond


def _threshold(point: PathPoint, stretch: Stretch, section: Section) -> Floats:
    """The bed that goes on into a mouth, in three strips so that the road's own meets it."""
    half, side = stretch.half, stretch.half + section.shoulder + WING
    depth = min(THRESHOLD * section.width, MOUTH / 2.0)
    near, far = placed(point, (0.0, depth), (-side, -half, half, side))
    slope = stretch.path[0].rise / stretch.path[0].length
    far[:, 2] += depth * (slope if point[:2] == stretch.path[0][:2] else -slope)
    return halved(np.stack([near[:-1], near[1:], far[1:], far[:-1]], axis=1))


def _bores(stretches: Stretches, edges: Edges, ends: list[End]) -> Floats:
    """The roof, the floor and the walls, which begin a little way into each mouth."""
    margin = INTO_LINING * LINING
    floor = stretches.triangles(*BURIED)[:, [0, 1, 2, 2]]
    rails = [*vault(edges, margin)[::-1], edges.beside(0.0, -margin)]
    walls = [np.stack([a[:, 0], b[:, 0], b[:, 1], a[:, 1]], axis=1) for a, b in pairwise(rails)]
    roof, bottom = lifted(floor, CROWN + margin), lifted(floor[:, ::-1], -margin)
    quads: Floats = np.concatenate([roof, bottom, *walls])
    for end in (each for each in ends if each.span == TUNNEL):
        offsets, section = quads - end.place, end.section
        own = np.abs(dot(offsets, end.onward)) < 0.2
        own &= np.abs(cross(offsets, end.onward)) < end.half + section.shoulder + LINING
        own &= np.abs(offsets[..., 2] - CROWN / 2.0) < CROWN / 2.0 + LINING
        quads[own, :2] += min(HOLE * section.width, 0.3 * MOUTH) * end.onward
    return quads
