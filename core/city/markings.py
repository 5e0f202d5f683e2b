"""The paint on the roads: lane lines, arrows, stop lines and crossings."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, groupby

import numpy as np

from ..arrays import Floats, cross, dot, rightward, unit
from ..materials import WHITE_PAINT, YELLOW_PAINT, Material
from . import paths
from .driving import side_sign
from .graph import half_width
from .ground import Ground
from .layout import Lane
from .network import RoadNetwork, ground_at, junctions_of
from .paths import Path, beside
from .signals import StopLine
from .turns import Turn

_LINE = 0.15
_INSET = 0.2  # From a lane's edge to the middle of a solid line.
_DASH, _DASH_PERIOD = 3.0, 8.0
_LEAST_LANE = 1.5  # With less paving beyond it, a lane's side is the road's edge.
_STOP_LINE = 0.45
_STRIPE = 0.5  # The width of a crossing's stripes, and of a yield line's blocks.
_CROSSING = (0.6, 2.8)  # Its edges, beyond the stop line.
_ARROW_SPACING = 40.0
_ARROW = np.array(
    [
        [(-2.0, -0.12), (-2.0, 0.12), (0.6, 0.12), (0.6, -0.12)],
        [(0.6, -0.55), (0.6, 0.55), (2.0, 0.02), (2.0, -0.02)],
    ]
)
"""Quads, as metres ahead and to the right."""
_PROBES = np.array(
    [
        (1.0 - share) * start + share * end
        for start, end in combinations(np.eye(4), 2)
        for share in np.linspace(0.0, 1.0, 7)
    ]
)
"""The weights of a quad's corners, for points along its sides and its diagonals."""


def markings(network: RoadNetwork, *, first: bool = False) -> list[tuple[Material, Floats]]:
    """Quads, on the road itself. With `first`, yield lines are as the first release had them."""
    clear = 0.0 if first else _INSET + _LINE
    paint = [each for lane in network.lanes for each in _lane_markings(network, lane)]
    for line in network.stop_lines:
        marks = _junction_markings(network, line, ground_at(network, line.waypoint), clear)
        paint += [(WHITE_PAINT, quads) for quads in marks]
    return [*paint, *_carried_on(network)]


def _band(path: Path, middle: float, width: float = _LINE) -> Floats:
    """Quads along a path, `middle` metres to its right."""
    points = paths.drawn_points(path)
    left, right = (
        paths.positions_of([beside(point, middle + edge) for point in points])
        for edge in (-width / 2.0, width / 2.0)
    )
    return np.stack([left[:-1], right[:-1], right[1:], left[1:]], axis=1)


def _spaced(length: float, period: float) -> list[float]:
    """Stations that are about a period apart, and half of one from each end."""
    count = round(length / period)
    return [(i + 0.5) * length / count for i in range(count)]


def _lane_markings(network: RoadNetwork, lane: Lane) -> Iterator[tuple[Material, Floats]]:
    """Each lane paints the line on its kerb side, and the innermost one its other side too."""
    links, side = network.roads.links, side_sign(network.roads)
    link, half = links[lane.links[0]], lane.width / 2.0
    for dirt, pieces in groupby(lane.path, lambda piece: links[piece.link].type == "dirt"):
        if dirt:
            continue
        path = tuple(pieces)
        length = paths.length_of(path)
        if lane.number == link.lanes - 1:
            yield WHITE_PAINT, _band(path, side * (half - _INSET))
        else:
            for at in _spaced(length, _DASH_PERIOD):
                dash = paths.between(path, at - _DASH / 2.0, at + _DASH / 2.0)
                yield WHITE_PAINT, _band(dash, side * half)
        if lane.number == 0:
            colour = WHITE_PAINT if link.one_way else YELLOW_PAINT
            yield colour, _band(path, -side * (half - _INSET))
        for at in _spaced(length, _ARROW_SPACING) if link.one_way else ():
            corners = [
                beside(paths.point_at(path, at + ahead), aside)
                for ahead, aside in _ARROW.reshape(-1, 2).tolist()
            ]
            arrow = paths.positions_of(corners).reshape(-1, 4, 3)
            if any(piece.rise for piece in path):  # Or a crest would come through it.
                along = np.linspace(-2.0, 2.0, 11)
                road = [paths.point_at(path, at + ahead)[2] for ahead in along]
                own = np.interp(along, _ARROW[..., 0].flat[::2], arrow[..., 2].flat[::2])
                arrow[..., 2] += max(road - own)
            yield WHITE_PAINT, arrow


def _carried_on(network: RoadNetwork) -> Iterator[tuple[Material, Floats]]:
    """The lines across junctions that are taken at speed, and on to the edge of the map."""
    side, turns = side_sign(network.roads), defaultdict(list)
    for turn in network.turns:
        turns[turn.waypoint].append(turn)
    for junction in junctions_of(network):
        arms = junction.arms
        if not (junction.flowing or junction.portal) or any(x.link.type == "dirt" for x in arms):
            continue
        ground = ground_at(network, junction.id)
        for kerb in ground.kerbs:
            if len(quads := _edge_line(kerb.points)):
                yield WHITE_PAINT, _laid(quads, ground)
        if junction.portal:
            centre, link = paths.between(arms[0].outward, 0.0, arms[0].setback), arms[0].link
            for way in () if link.one_way else (-1.0, 1.0):
                yield YELLOW_PAINT, _band(centre, way * (link.median / 2.0 + _INSET))
            continue
        for turn in _through(network, turns[junction.id]):
            lane, beyond = network.lanes[turn.from_lane], network.lanes[turn.to_lane]
            links = [network.roads.links[i] for i in (lane.links[-1], beyond.links[0])]
            if lane.number == beyond.number == 0 and not any(x.one_way for x in links):
                line = _band(turn.path, -side * (lane.width / 2.0 - _INSET))
                yield YELLOW_PAINT, _laid(line, ground)
            for at in _spaced(turn.length, _DASH_PERIOD):
                dash = paths.between(turn.path, at - _DASH / 2.0, at + _DASH / 2.0)
                room = _band(dash, side * (lane.width / 2.0 + _LEAST_LANE))
                if not np.isnan(ground.heights(room[..., :2])).any():
                    yield WHITE_PAINT, _laid(_band(dash, side * lane.width / 2.0), ground)


def _through(network: RoadNetwork, turns: list[Turn]) -> Iterator[Turn]:
    """The moves of the lanes that carry on, one from each lane and one into each."""

    def rank(turn: Turn) -> tuple[int, float]:
        ends = network.lanes[turn.from_lane].links[-1], network.lanes[turn.to_lane].links[0]
        return -sum(network.roads.links[i].lanes for i in ends), -turn.radius

    used: set[tuple[int, bool]] = set()
    for turn in sorted((x for x in turns if x.kind == "straight" and not x.merges), key=rank):
        if used.isdisjoint(ends := ((turn.from_lane, False), (turn.to_lane, True))):
            used.update(ends)
            yield turn


def _edge_line(kerb: Floats) -> Floats:
    """Quads just inside a kerb, but for where it turns too tightly for them."""
    aheads = unit(np.diff(kerb, axis=0))
    inward = np.zeros_like(kerb)
    inward[:-1, :2] -= rightward(aheads)
    inward[1:, :2] -= rightward(aheads)
    inward[:, :2] = unit(inward)
    left, right = (kerb + inward * (_INSET + edge) for edge in (_LINE / 2.0, -_LINE / 2.0))
    quads = np.stack([left[:-1], right[:-1], right[1:], left[1:]], axis=1)
    kept: Floats = quads[dot(np.diff(left, axis=0), aheads) > 0.01]
    return kept


def _junction_markings(
    network: RoadNetwork, line: StopLine, ground: Ground, clear: float
) -> Iterator[Floats]:
    """A solid line to stop at or a broken one to yield at, and at a light, a crossing.

    A broken one keeps `clear` of the lanes' sides, where the solid lines are.
    """
    lanes = [network.lanes[i] for i in line.lanes]
    link = network.roads.links[lanes[0].links[-1]]
    if link.type == "dirt":
        return
    first, side = lanes[0], side_sign(network.roads)
    end = paths.between(first.path, first.length - _STOP_LINE, first.length)
    room, edge = len(lanes) * first.width, first.width / 2.0
    if line.control == "yield":
        blocks = _spaced(max(room - 2.0 * clear, 0.0), 2 * _STRIPE)
        yield from (_band(end, side * (clear + at - edge), _STRIPE) for at in blocks)
    else:  # It stops short of the solid lines.
        yield _band(end, side * (room / 2.0 - edge), max(room - 2.0 * _INSET - _LINE, _LINE))
    if line.control == "light":
        kerb, inner = np.array(line.ends[1][:2]), np.array(line.ends[0][:2])
        across, ahead = unit(inner - kerb), np.array((np.cos(line.heading), np.sin(line.heading)))
        half = _STRIPE / 2.0 * np.sign(cross(across, ahead))  # Signed, to wind anticlockwise.
        stripe = np.outer((-half, half, half, -half), across)
        stripe += np.outer(np.repeat(_CROSSING, 2), ahead)
        places = kerb + np.outer(_spaced(2.0 * half_width(link), 2 * _STRIPE), across)
        yield _draped(places[:, None] + stripe, ground)


def _draped(quads: Floats, ground: Ground) -> Floats:
    """The 2D quads that lie wholly on the junction's ground, at its height."""
    heights = ground.heights(quads)
    return _laid(np.dstack([quads, heights])[~np.isnan(heights).any(axis=1)], ground)


def _laid(quads: Floats, ground: Ground) -> Floats:
    """On the junction and clear of its folds. A corner that is beside it keeps its height."""
    if ground.level or not len(quads):
        return quads
    heights = ground.heights(quads[..., :2])
    laid = np.dstack([quads[..., :2], np.where(np.isnan(heights), quads[..., 2], heights)])
    probes = _PROBES @ laid
    depths = np.fmax.reduce(ground.heights(probes[..., :2]) - probes[..., 2], axis=1, initial=0.0)
    laid[..., 2] += depths[:, None]
    return laid
