"""Closing the streets that a track runs along or across.

They are found by place and height, so the track and the roads can each be edited freely.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from .. import inputs
from ..arrays import Bools, Floats, norm
from ..errors import TrackwrightError
from ..level import Level, Link, Roads, Track, Waypoint
from ..limits import MOST_LANE_METRES
from ..track.geometry import compile_track, require_geometry
from .centre_line import centre_line
from .crossings import HEADROOM
from .driving import CAR_LENGTH, CAR_WIDTH
from .graph import Graph, half_width
from .network import RoadNetwork, compile_roads
from .paths import Piece

_SAMPLING = 1.0  # Metres.
_BESIDE = 0.3  # Metres by which a street that only runs beside a track may overlap it.
_SHORTEST_STUB = 5.0 * CAR_LENGTH  # What is left of a street must have room to drive in and turn.
_BATCH = 256


def open_roads(level: Level) -> Roads:
    """The level's roads as traffic may use them: without the streets of its `keep_off` tracks.

    A street that leads to such a track ends short of it, at a waypoint with an id of its own.
    """
    inputs.require(level, Level, "The level")
    tracks = inputs.require_each(level.tracks, Track, "the level's tracks")
    closing = [each for each in tracks if each.traffic == "keep_off" and each.nodes]
    if not closing:
        return level.roads
    network = compile_roads(level.roads)
    too_long = sum(each.length for each in network.lanes) > MOST_LANE_METRES
    if too_long or any(each.severity == "error" for each in network.diagnostics):
        return level.roads  # Traffic refuses them, in the terms of what the artist drew.
    tarmac = _Tarmac(closing)
    roads = _cut(network.roads, tarmac)
    while roads.links and (faulty := _faulty_links(compile_roads(roads), tarmac)):
        roads = _with_links(roads, (x for i, x in enumerate(roads.links) if i not in faulty))
    if level.roads.links and not roads.links:
        raise TrackwrightError(
            f"{closing[0].name} closes every street to traffic; let it share them, or add roads "
            "that keep clear of it."
        )
    return roads


class _Tarmac:
    """The roads of some tracks, as lines from gate to gate with their half widths."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        starts, ends = [], []
        for geometry in map(compile_track, tracks):
            require_geometry(geometry, "close its streets")
            gates = np.column_stack([geometry.centres, norm(geometry.left - geometry.right) / 2.0])
            starts.append(gates[geometry.sectors.source])
            ends.append(gates[geometry.sectors.target])
        self._starts, self._ends = np.concatenate(starts), np.concatenate(ends)
        widest = np.maximum(self._starts[:, 3:], self._ends[:, 3:])
        self._lows = np.minimum(self._starts, self._ends)[:, :2] - widest
        self._highs = np.maximum(self._starts, self._ends)[:, :2] + widest

    def is_near(self, piece: Piece, reach: float) -> bool:
        middle = np.array(piece.at(0.5)[:2])
        return bool(self._about(middle, middle, reach + piece.length / 2.0).any())

    def gaps(self, points: Floats, reach: float) -> Floats:
        """How far each point is from the edge at its own height. Beyond reach, it may be inf."""
        gaps = np.full(len(points), np.inf)
        for first in range(0, len(points), _BATCH):
            batch = points[first : first + _BATCH]
            near = self._about(batch[:, :2].min(axis=0), batch[:, :2].max(axis=0), reach)
            starts, runs = self._starts[near], self._ends[near] - self._starts[near]
            along = np.sum((batch[:, None, :2] - starts[:, :2]) * runs[:, :2], axis=-1)
            shares = (along / np.maximum(norm(runs[:, :2]) ** 2, 1e-12)).clip(0.0, 1.0)
            nearest = starts + shares[..., None] * runs
            apart = norm(batch[:, None, :2] - nearest[..., :2]) - nearest[..., 3]
            apart[np.abs(batch[:, None, 2] - nearest[..., 2]) >= HEADROOM] = np.inf
            gaps[first : first + _BATCH] = apart.min(axis=1, initial=np.inf)
        return gaps

    def _about(self, low: Floats, high: Floats, reach: float) -> Bools:
        found: Bools = ((self._lows <= high + reach) & (self._highs >= low - reach)).all(axis=1)
        return found


def _sampled(pieces: Iterable[Piece]) -> Floats:
    """(n, 3), from the start to the end."""
    points = []
    for piece in pieces:
        steps = max(math.ceil(piece.length / _SAMPLING), 1)
        points += [piece.at(i / steps)[:3] for i in range(steps + 1)]
    return np.array(points).reshape(-1, 3)


def _cut(roads: Roads, tarmac: _Tarmac) -> Roads:
    graph, ids = Graph(roads), count(max((x.id for x in roads.waypoints), default=0) + 1)
    remains: dict[int, list[Link]] = {}
    waypoints = list(roads.waypoints)
    for chain in graph.chains():
        centre, half = centre_line(graph, chain)[0], half_width(roads.links[chain.links[0]])
        if not any(tarmac.is_near(piece, half) for piece in centre):
            continue
        lines = [_sampled(x for x in centre if x.link == row) for row in chain.links]
        gaps = [tarmac.gaps(line, half + CAR_LENGTH) for line in lines]
        if min(each.min(initial=np.inf) for each in gaps) >= half - _BESIDE:
            continue
        for row, first, line, gap in zip(chain.links, chain.waypoints, lines, gaps, strict=False):
            link, clear = roads.links[row], gap >= half + CAR_LENGTH
            if clear.all():
                continue
            if link.source != first:
                line, clear = line[::-1], clear[::-1]
            remains[row] = []
            for start, stop in _stretches(line, clear):
                ends = [link.source, link.target]
                for end, (place, limit) in enumerate(((start, 0), (stop, len(line) - 1))):
                    if place != limit:
                        x, y, z = line[place].tolist()
                        spawn = graph.waypoints[ends[end]].spawn
                        ends[end] = next(ids)
                        waypoints.append(Waypoint(ends[end], (x, y, z), spawn=spawn))
                remains[row].append(replace(link, source=ends[0], target=ends[1]))
    if not remains:
        return roads
    links = (each for row, link in enumerate(roads.links) for each in remains.get(row, [link]))
    return _with_links(replace(roads, waypoints=tuple(waypoints)), links)


def _stretches(line: Floats, clear: Bools) -> Iterator[tuple[int, int]]:
    """The first and the last point of each clear part of a link that is worth keeping."""
    for start, stop in np.flatnonzero(np.diff(clear, prepend=False, append=False)).reshape(-1, 2):
        joined = start == 0 or stop == len(line)
        if joined and math.dist(line[start], line[stop - 1]) >= _SHORTEST_STUB:
            yield int(start), int(stop - 1)


def _faulty_links(network: RoadNetwork, tarmac: _Tarmac) -> set[int]:
    """Cutting reshapes the bends and junctions nearby, which may bring a car onto the track."""
    broken = {id_ for x in network.diagnostics if x.severity == "error" for id_ in x.nodes}
    if broken:
        return {i for i, x in enumerate(network.roads.links) if {x.source, x.target} & broken}
    reach = CAR_WIDTH / 2.0

    def strays(piece: Piece) -> bool:
        return tarmac.is_near(piece, reach) and tarmac.gaps(_sampled([piece]), reach).min() < reach

    faulty = {piece.link for lane in network.lanes for piece in lane.path if strays(piece)}
    return faulty or {
        network.lanes[turn.from_lane].links[-1]
        for turn in network.turns
        if any(map(strays, turn.path))
    }


def _with_links(roads: Roads, links: Iterable[Link]) -> Roads:
    links = tuple(links)
    used = {id_ for each in links for id_ in (each.source, each.target)}
    return replace(roads, waypoints=tuple(x for x in roads.waypoints if x.id in used), links=links)
