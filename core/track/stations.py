"""Distances from the start line, and where a lap ends on a branch that goes round it."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, dot, norm, running_total
from .gates import Gates
from .links import Links, indices, paths_of
from .routes import Topology

_BESIDE = 10.0  # Widths from the start, within which a branch crosses the start line itself.
_ON_A_GATE = 0.002  # Widths.


@dataclass(frozen=True, eq=False, kw_only=True)
class Stations:
    gates: Floats
    """NaN for a gate on no complete route, as for such a sector."""
    entries: Floats
    exits: Floats
    ends_lap: Bools
    length: float
    lacking: dict[int, float]
    """By sector, the share of it at which a lap ends. The rest is right once a gate is there."""
    far_off: list[int]
    """The routes that go round the start line without passing beside it."""


def distances(points: Floats, path: Ints) -> Floats:
    return running_total(norm(np.diff(points.take(path, axis=0), axis=0)))


def measure(topology: Topology, gates: Gates) -> Stations:
    """A branch's stations are scaled to run from its fork's to its merge's."""
    main, *branches = _paths(topology, gates.sectors)
    stations, count = np.full(len(gates.centres), np.nan), len(topology.main)
    entries, exits = np.full((2, len(gates.sectors)), np.nan)
    along = distances(gates.centres, main)
    stations[main[:count]], length, done = along[:count], float(along[-1]), len(along) - 1
    entries[:done], exits[:done] = along[:-1], along[1:]
    lap_gates = np.zeros(len(stations), np.bool_)
    lap_gates[main[:1]] = topology.closed
    lacking, far_off = {}, []
    for route, path in enumerate(branches, 1):
        first, last = stations[path[0]], length if lap_gates[path[-1]] else stations[path[-1]]
        driven, rows = distances(gates.centres, path), slice(done, done + len(path) - 1)
        along = first + (last - first) * driven / (driven[-1] or 1.0)
        along[-1] = last
        exits[rows] = along[1:]
        # On a circuit the merge is both behind the fork and ahead of it: the nearer way counts.
        if topology.closed and first - last > length / 2.0 and driven[-1] > 0.0:
            if (line := _beside_start(gates, path, main[0], driven)) is None:
                line = driven[-1] * (length - first) / (length - first + last)
                far_off.append(route)
            slack = min(_ON_A_GATE * abs(gates.widths[main[0]]), driven[-1] / 8.0)
            line = min(max(line, 2.0 * slack), driven[-1] - 2.0 * slack)
            row = int(np.argmin(np.abs(driven - line)))
            if on_gate := 0 < row < len(path) - 1 and abs(driven[row] - line) <= slack:
                line, lap_gates[path[row]] = driven[row], True
            else:
                row = max(int(np.searchsorted(driven, line)) - 1, 0)
                lacking[done + row] = (line - driven[row]) / (driven[row + 1] - driven[row] or 1.0)
            before = np.interp(driven, (0.0, line), (first, length))
            along = np.where(
                driven < line, before, np.interp(driven, (line, driven[-1]), (0, last))
            )
            exits[rows] = np.where(lap_gates[path[1:]] & on_gate, length, along[1:])
        entries[rows], stations[path[1:-1]], done = along[:-1], along[1:-1], rows.stop
    return Stations(
        gates=stations,
        entries=entries,
        exits=exits,
        ends_lap=lap_gates[gates.sectors.target] & (gates.sectors.routes >= 0),
        length=length,
        lacking=lacking,
        far_off=far_off,
    )


def _paths(topology: Topology, sectors: Links) -> list[Ints]:
    """What `paths_of` gives, without its slow copy of the main route."""
    count = np.count_nonzero(sectors.routes == 0)
    if not count:
        return paths_of(topology)
    main = np.append(sectors.source[:count], sectors.target[count - 1])
    return [main, *map(indices, topology.branches)]


def _beside_start(gates: Gates, path: Ints, start: int, driven: Floats) -> float | None:
    """How far along the path it crosses the start line, drawn out to both sides."""
    points = gates.centres[path] - gates.centres[start]
    past = dot(points, gates.forward[start])
    rows = np.flatnonzero((past[:-1] < 0.0) & (past[1:] >= 0.0))
    shares = past[rows] / (past[rows] - past[rows + 1])
    gaps = norm(points[rows] + shares[:, None] * (points[rows + 1] - points[rows]))
    if not len(rows) or gaps.min() > _BESIDE * gates.widths[start]:
        return None
    nearest = np.argmin(gaps)
    row = rows[nearest]
    return float(driven[row] + shares[nearest] * (driven[row + 1] - driven[row]))


def line_stations(topology: Topology, line: Floats) -> tuple[Floats, float]:
    """Each gate's station on the racing line, and the main route's length along that."""
    main, *branches = paths_of(topology)
    stations, count = np.full(len(line), np.nan), len(topology.main)
    along = distances(line, main)
    stations[main[:count]] = along[:count]
    for path in branches:
        stations[path[1:-1]] = stations[path[0]] + distances(line, path)[1:-1]
    return stations, float(along[-1])
