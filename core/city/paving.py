"""The roads' visible surface: paving, medians, lane markings, stop lines and crossings."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, groupby

import numpy as np

from ..arrays import Floats, cross, unit
from ..limits import MOST_PAVED_METRES, WIDEST_PAVED, limit_length
from ..materials import TOWN_MATERIALS, WHITE_PAINT, YELLOW_PAINT, Material
from ..mesh import Mesh, joined, polygons, weld
from ..roadside.bridges import Ground as Terrain
from . import paths
from .graph import half_width
from .ground import Ground
from .layout import Lane
from .network import RoadNetwork, fan_at
from .paths import Path, beside
from .roadside import Roadside
from .signals import StopLine
from .stretches import has_roadside

_USUAL = 5  # So many of the materials have a slot in every town's mesh.
ROAD_HEIGHT, _PAINT_HEIGHT = 0.006, 0.019  # Apart, or the layers flicker through each other.
_LINE = 0.15
_INSET = 0.2  # From a lane's edge to the middle of a solid line.
_DASH, _DASH_PERIOD = 3.0, 8.0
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


def paving(
    network: RoadNetwork,
    lifts: tuple[float, float] = (ROAD_HEIGHT, _PAINT_HEIGHT),
    *,
    ground: Terrain | None = None,
) -> Mesh:
    """On roads, U runs across from 0 to 1 and V along, in road widths. The rest maps the ground.

    The materials always come in one order, so that a rebuilt mesh keeps its slots. Piers and
    the walls of ramps stand on the `ground`.
    """
    metres, advice = sum(x.length for x in network.lanes), "split them over several collections"
    limit_length(metres, MOST_PAVED_METRES, "The roads have {} of lanes to pave", advice)
    halves = (half_width(network.roads.links[lane.links[0]]) for lane in network.lanes)
    limit_length(2.0 * max(halves, default=0.0), WIDEST_PAVED, "A road is {} wide", "narrow it")
    paint = [each for lane in network.lanes for each in _lane_markings(network, lane)]
    for line in network.stop_lines:
        marks = _junction_markings(network, line, fan_at(network, line.waypoint))
        paint += [(WHITE_PAINT, quads) for quads in marks]
    parts = [polygons(material, np.empty((0, 4, 3))) for material in TOWN_MATERIALS]
    for colour in (WHITE_PAINT, YELLOW_PAINT):
        if quads := [each for material, each in paint if material == colour]:
            parts.append(polygons(colour, _raised(np.concatenate(quads), lifts[1])))
    parts += [replace(x, vertices=_raised(x.vertices, lifts[0])) for x in network.surfaces]
    mesh = replace(weld(parts), smooth=True, spare=len(TOWN_MATERIALS) - _USUAL)
    if network.lanes and has_roadside(network.roads):
        return joined([mesh, *Roadside(network).meshes(ground)])
    return mesh


def _raised(points: Floats, height: float) -> Floats:
    raised: Floats = points + np.array((0.0, 0.0, height))
    return raised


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
    links, side = network.roads.links, -1.0 if network.roads.side == "left" else 1.0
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
            yield WHITE_PAINT, paths.positions_of(corners).reshape(-1, 4, 3)


def _junction_markings(network: RoadNetwork, line: StopLine, fan: Ground) -> Iterator[Floats]:
    """A solid line to stop at or a broken one to yield at, and at a light, a crossing."""
    lanes = [network.lanes[i] for i in line.lanes]
    link = network.roads.links[lanes[0].links[-1]]
    if link.type == "dirt":
        return
    first, side = lanes[0], -1.0 if network.roads.side == "left" else 1.0
    end = paths.between(first.path, first.length - _STOP_LINE, first.length)
    room, edge = len(lanes) * first.width, first.width / 2.0
    if line.control == "yield":
        yield from (_band(end, side * (at - edge), _STRIPE) for at in _spaced(room, 2 * _STRIPE))
    else:  # It stops short of the solid lines, which it would flicker through.
        yield _band(end, side * (room / 2.0 - edge), max(room - 2.0 * _INSET - _LINE, _LINE))
    if line.control == "light":
        kerb, inner = np.array(line.ends[1][:2]), np.array(line.ends[0][:2])
        across, ahead = unit(inner - kerb), np.array((np.cos(line.heading), np.sin(line.heading)))
        half = _STRIPE / 2.0 * np.sign(cross(across, ahead))  # Signed, to wind anticlockwise.
        stripe = np.outer((-half, half, half, -half), across)
        stripe += np.outer(np.repeat(_CROSSING, 2), ahead)
        places = kerb + np.outer(_spaced(2.0 * half_width(link), 2 * _STRIPE), across)
        yield _draped(places[:, None] + stripe, fan)


def _draped(quads: Floats, fan: Ground) -> Floats:
    """The 2D quads that lie wholly on the fan, at its height, and clear of its folds."""
    heights = fan.heights(quads)
    draped: Floats = np.dstack([quads, heights])[~np.isnan(heights).any(axis=1)]
    if not fan.level:
        probes = _PROBES @ draped
        depths = np.fmax.reduce(fan.heights(probes[..., :2]) - probes[..., 2], axis=1)
        draped[..., 2] += depths[:, None]
    return draped
