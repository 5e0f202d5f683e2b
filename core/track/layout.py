"""Laying a track out: its gates, sectors, stations and lengths."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import inputs
from ..arrays import Bools, Floats, Ints, cross, dot, norm, rightward, running_total, unit
from ..level import Track
from .height import height_terms
from .routes import NONE, Topology

STRAIGHT = 1e-9
"""The sine of a turn that is rounding and no dent."""
_PIVOT = 2e-3  # Metres. An edge that is shorter is a point, but for rounding.


@dataclass(frozen=True, eq=False, kw_only=True)
class Sectors:
    """One row per link: the main route's in driving order, then each branch's, then loose ones."""

    source: Ints
    """The index of the node whose gate is the entry."""
    target: Ints
    directions: Floats
    """(sectors, 2) unit vectors."""
    lengths: Floats
    corners: Floats
    """(sectors, 4, 3), anticlockwise: entry left, entry right, exit right, exit left."""
    entry_stations: Floats
    """NaN for a sector on no complete route."""
    exit_stations: Floats
    """The lap's length, not zero, where the exit is a circuit's start gate."""
    routes: Ints
    """0 on the main route, `i + 1` on branch `i`, and -1 on no complete route."""

    def __len__(self) -> int:
        return len(self.source)

    @cached_property
    def turns(self) -> Floats:
        """(sectors, 4): the sine of the turn at each corner. None is negative in a convex one."""
        return _turns(self.sides)

    @cached_property
    def sides(self) -> Floats:
        """(sectors, 4, 2): the unit vector from each corner to the next.

        Where the road pivots on one of its edges, the sector is a triangle and that side is zero,
        even if rounding has made it a speck that points backwards.
        """
        spans = np.roll(self.corners, -1, axis=1) - self.corners
        sides, specks = unit(spans), dot(spans, spans) < _PIVOT**2
        specks[:, ::2] = False  # These sides are the gates.
        rows = np.flatnonzero(specks.any(axis=1))
        if len(rows):
            dented = rows[np.any(_turns(sides[rows]) < -STRAIGHT, axis=1)]
            sides[dented] *= ~specks[dented, :, None]
        return sides

    @cached_property
    def height_terms(self) -> Floats:
        """(sectors, 4): what `road_height` takes."""
        return height_terms(self.corners)

    @cached_property
    def tilted(self) -> Bools:
        """The sectors with a gate whose ends differ in height."""
        heights = self.corners[..., 2]
        tilted: Bools = (heights[:, 0] != heights[:, 1]) | (heights[:, 2] != heights[:, 3])
        return tilted

    @property
    def routed(self) -> Bools:
        """The sectors that cars are tracked on."""
        return self.routes >= 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Layout:
    """Where a track lies. Arrays have one row per node, in the order of `track.nodes`."""

    track: Track
    topology: Topology
    centres: Floats
    """(nodes, 3), as are `left`, `right` and `line`."""
    forward: Floats
    """(nodes, 2) unit vectors, square to the gates."""
    widths: Floats
    left: Floats
    right: Floats
    line: Floats
    """Where the racing line crosses each gate."""
    stations: Floats
    """NaN for a node on no complete route, as in `line_stations`."""
    line_stations: Floats
    """The racing line's length from the start, along the node's own route."""
    sectors: Sectors
    length: float
    """Of the main route's centre line in 2D: the measure of progress."""
    line_length: float
    length_3d: float


def lay_out(track: Track, topology: Topology, measures: Floats) -> Layout:
    """`measures` is (nodes, 6): x, y, z, the width, the racing line and the heading."""
    # Zero stands in for a value that would overflow. The checks report those.
    tame = np.where(np.abs(measures) < inputs.LARGEST, measures, 0.0)
    centres, widths = tame[:, :3].copy(), tame[:, 3].copy()
    forward = _forward(track, topology, centres, tame[:, 5])
    half_gates = _half_gates(forward, widths, tame[:, 6])
    left, right = centres - half_gates, centres + half_gates
    line = centres + half_gates * tame[:, 4:5]

    main = topology.main + topology.main[:1] if topology.closed else topology.main
    paths = [_indices(path) for path in (main, *topology.branches)]
    stations, path_stations = _stations(topology, paths, centres)
    line_stations, line_length = _line_stations(topology, paths, line)
    source, target, routes = _links(topology, paths)
    loose = np.full(np.count_nonzero(routes < 0), np.nan)
    spans = _rows(centres, target) - _rows(centres, source)
    ends = (left, source), (right, source), (right, target), (left, target)
    sectors = Sectors(
        source=source,
        target=target,
        directions=unit(spans),
        lengths=norm(spans),
        corners=np.stack([_rows(edge, nodes) for edge, nodes in ends], axis=1),
        entry_stations=np.concatenate([*(each[:-1] for each in path_stations), loose]),
        exit_stations=np.concatenate([*(each[1:] for each in path_stations), loose]),
        routes=routes,
    )
    return Layout(
        track=track,
        topology=topology,
        centres=centres,
        forward=forward,
        widths=widths,
        left=left,
        right=right,
        line=line,
        stations=stations,
        line_stations=line_stations,
        sectors=sectors,
        length=float(path_stations[0][-1]),
        line_length=line_length,
        length_3d=float(np.linalg.norm(spans[routes == 0], axis=1).sum()),
    )


def _indices(numbers: list[int]) -> Ints:
    return np.fromiter(numbers, np.int64, len(numbers))


def _rows(table: Floats, indices: Ints) -> Floats:
    """Several times as fast as indexing, and the overlay lays a track out on each edit."""
    return table.take(indices, axis=0)


def _half_gates(forward: Floats, widths: Floats, banks: Floats) -> Floats:
    """(nodes, 3): from the middle of each gate to its right end. The road's tilt is their Z."""
    halves = np.zeros((len(widths), 3))
    halves[:, :2] = rightward(forward) * (widths / 2.0)[:, None]
    halves[:, 2] = np.tan(np.radians(np.clip(banks, -60.0, 60.0))) * widths / 2.0
    return halves


def _turns(sides: Floats) -> Floats:
    return cross(np.roll(sides, 1, axis=1), sides)


def _forward(track: Track, topology: Topology, centres: Floats, headings: Floats) -> Floats:
    own = np.arange(len(centres))
    before, after = _indices(topology.prev), _indices(topology.next)
    arriving = unit(centres - _rows(centres, np.where(before == NONE, own, before)))
    leaving = unit(_rows(centres, np.where(after == NONE, own, after)) - centres)
    forward = arriving + leaving
    # A road that doubles straight back has no bisector, and a lone node has no neighbours.
    odd = np.flatnonzero(norm(forward) < 1e-9)
    forward[odd] = np.where((norm(leaving[odd]) < 1e-9)[:, None], (1.0, 0.0), leaving[odd])
    forward = unit(forward)
    turned = _indices([i for i, node in enumerate(track.nodes) if node.heading is not None])
    angles = np.radians(headings[turned])
    forward[turned] = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    return forward


def _distances(points: Floats, path: Ints) -> Floats:
    return running_total(norm(np.diff(_rows(points, path), axis=0)))


def _stations(
    topology: Topology, paths: list[Ints], centres: Floats
) -> tuple[Floats, list[Floats]]:
    """Each node's station, and the stations along each path."""
    stations = np.full(len(centres), np.nan)
    along_main = _distances(centres, paths[0])
    count = len(topology.main)
    stations[paths[0][:count]] = along_main[:count]
    along_paths = [along_main]
    for path in paths[1:]:
        ends_lap = topology.closed and path[-1] == topology.main[0]
        first, last = stations[path[0]], along_main[-1] if ends_lap else stations[path[-1]]
        driven = _distances(centres, path)
        along = first + (last - first) * driven / (driven[-1] or 1.0)
        along[-1] = last
        stations[path[1:-1]] = along[1:-1]
        along_paths.append(along)
    return stations, along_paths


def _line_stations(topology: Topology, paths: list[Ints], line: Floats) -> tuple[Floats, float]:
    """Each node's station on the racing line, and the main route's length along that."""
    stations, count = np.full(len(line), np.nan), len(topology.main)
    along_main = _distances(line, paths[0])
    stations[paths[0][:count]] = along_main[:count]
    for path in paths[1:]:
        stations[path[1:-1]] = stations[path[0]] + _distances(line, path)[1:-1]
    return stations, float(along_main[-1])


def _links(topology: Topology, paths: list[Ints]) -> tuple[Ints, Ints, Ints]:
    """The source, the target and the route of every link."""
    sources = [path[:-1] for path in paths]
    targets = [path[1:] for path in paths]
    routes = [np.full(len(each), number) for number, each in enumerate(sources)]
    routed_sources, routed_targets = np.concatenate(sources), np.concatenate(targets)
    for links in (topology.next, topology.alternate):
        ends = _indices(links)
        ends[routed_sources[ends[routed_sources] == routed_targets]] = NONE
        loose = np.flatnonzero(ends != NONE)
        sources.append(loose)
        targets.append(ends[loose])
        routes.append(np.full(len(loose), -1))
    return np.concatenate(sources), np.concatenate(targets), np.concatenate(routes)
