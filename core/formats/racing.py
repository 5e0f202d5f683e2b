"""What a game's runtime needs to track cars on a track, and to drive them round it."""

import math
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from ..arrays import Floats
from ..progress.history import refill_of
from ..progress.places import deck_gap
from ..progress.shortest_way import gateways_of
from ..progress.tracker import WRONG_WAY
from ..scale import scale_of
from ..track.adjacency import adjacency_of
from ..track.geometry import TrackGeometry
from ..track.routes import NONE
from ..track.spacing import WIDTH
from .axes import Axes
from .derived import in_units, rounded
from .json_text import Block
from .paths.network import Network
from .paths.path import Path

Record = dict[str, Any]
_DECIMALS = {1: 3, -1: 5}  # For metres and for curvatures, with a full-size car.


def add_racing(derived: Record, geometry: TrackGeometry, axes: Axes) -> None:
    """To a track's derived data."""
    network = Network(geometry)
    for fork, gates in zip(derived["forks"], geometry.topology.branches, strict=True):
        branch = geometry.track.nodes[gates[0]].branch
        assert branch is not None
        fork |= {"mode": branch.mode, "probability": rounded(branch.probability)}
        fork |= {"lead": in_units(branch.lead, axes), "open": bool(branch.open)}
    for path in network.paths:
        for each in path.turnoffs:
            if each.path == each.fork + 1:
                station = _station(geometry, path, each.at)
                derived["forks"][each.fork]["decide"] = in_units(station, axes)
    derived["tracking"] = _tracking(geometry, axes)
    derived["sector_neighbours"] = neighbours = _neighbours(geometry)
    widths = np.maximum(geometry.widths, geometry.gates.measures[WIDTH])
    gates_of_sectors = np.column_stack([geometry.sectors.source, geometry.sectors.target])
    derived["sector_widths"] = _short(widths[gates_of_sectors], geometry, axes)
    loose = [None] * int(np.count_nonzero(~geometry.sectors.routed))
    reaches = [_short(axes.turn(each), geometry, axes) for each in _reaches(geometry, neighbours)]
    derived["sector_reaches"] = reaches + loose
    derived["sector_points"] = network.entries() + loose
    derived["paths"] = [_path(each, geometry, axes) for each in network.paths]


def _station(geometry: TrackGeometry, path: Path, point: int) -> float:
    quad = adjacency_of(geometry).quads[int(path.sectors[point])]
    return quad.station(quad.along(*path.points[point, :2].tolist()))


def _tracking(geometry: TrackGeometry, axes: Axes) -> Record:
    tolerance, width = geometry.track.cut_tolerance, adjacency_of(geometry).width
    return {
        "tolerance": None if tolerance is None else in_units(tolerance, axes),
        "width": in_units(width, axes),
        "refill": in_units(refill_of(width, geometry.length), axes),
        "wrong_way": in_units(WRONG_WAY * geometry.track.vehicle.length, axes),
        "deck": in_units(deck_gap(geometry), axes),
    }


def _neighbours(geometry: TrackGeometry) -> list[list[list[int]]]:
    """A sector that is on no complete route has none."""
    adjacency = adjacency_of(geometry)
    found = []
    for quad in adjacency.quads:
        after = [each.row for each in adjacency.leaving.get(quad.target, ())]
        before = [each.row for each in adjacency.arriving.get(quad.source, ())]
        after.sort(key=lambda row: row != quad.after)
        before.sort(key=lambda row: row != quad.before)
        beside = [each.row for each in adjacency.siblings(quad)]
        found.append([after, before, beside, [each.row for each in adjacency.touching(quad)]])
    return found + [[[], [], [], []]] * (len(geometry.sectors) - len(found))


def _reaches(geometry: TrackGeometry, neighbours: list[list[list[int]]]) -> list[Floats]:
    """For each routed sector, (sectors before it, 2, 3): the run-off's two ends at its entry."""
    adjacency = adjacency_of(geometry)
    quads, ends = adjacency.quads, {}
    for _, route in groupby(quads, lambda quad: quad.route):
        run = list(route)
        run = [quads[x] for x in (run[0].before, *(y.row for y in run), run[-1].after) if x != NONE]
        for (one, other), gateway in zip(pairwise(run), gateways_of(adjacency, run), strict=True):
            heights = [corner[2] for corner in other.corners[:2]]
            ends[one.row, other.row] = np.column_stack([gateway, heights])
    found: list[Floats] = []
    for quad in quads:
        usual = ends.get((quad.before, quad.row), np.array(quad.corners[:2]))
        doors = [ends.get((row, quad.row), usual) for row in neighbours[quad.row][1]]
        found.append(np.reshape(doors, (-1, 2, 3)))
    return found


def _short(values: Floats, geometry: TrackGeometry, axes: Axes, power: int = 1) -> Any:
    """In the file's units, to about a millimetre for a full-size car. `power` is the metre's."""
    size = scale_of(geometry.track.vehicle.length).metres * axes.units_per_metre
    decimals = _DECIMALS[power] - power * round(math.log10(size))
    return (np.round(values * axes.units_per_metre**power, decimals) + 0.0).tolist()


def _path(path: Path, geometry: TrackGeometry, axes: Axes) -> Block:
    def column(values: Floats, power: int = 1) -> Any:
        return _short(values[:-1], geometry, axes, power)

    (left, right), (novice, expert) = path.rooms, path.speeds
    return Block(
        route=path.route,
        spacing=in_units(path.spacing, axes),
        turnoffs=[
            {"fork": each.fork, "at": each.at, "until": each.until, "route": each.path, "onto": 0}
            for each in path.turnoffs
        ],
        then=path.then and {"route": path.then.path, "onto": path.then.point},
        points=column(axes.turn(path.points)),
        curvature=column(path.curvatures, power=-1),
        left=column(left),
        right=column(right),
        novice=column(novice),
        expert=column(expert),
        least=column(np.minimum(path.needed, novice)),
        sectors=path.sectors[:-1].tolist(),
    )
