"""Where a track's checkpoints lie, under the cut rule of that name.

A checkpoint is a station. Every way round a track passes each station, on one road or another, so
its counterparts at forks are simply the other roads' places with that station.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, norm, running_total
from ..level import Vec3
from .layout import Layout, per_layout
from .poses import point_in

_SAVING = 1.0  # Road widths that a straight line between two automatic checkpoints may save.


@dataclass(frozen=True, slots=True)
class CheckLine:
    """A checkpoint on one road, from edge to edge. It also counts in the run-off."""

    left: Vec3
    right: Vec3
    sector: int


@dataclass(frozen=True, slots=True)
class Checkpoint:
    station: float
    node: int | None
    """The id of the node that is marked, unless it is automatic."""
    lines: tuple[CheckLine, ...]
    """One for each road that it lies on, the main route's first."""

    @property
    def automatic(self) -> bool:
        return self.node is None


@per_layout
def checkpoints_of(layout: Layout) -> tuple[Checkpoint, ...]:
    """In driving order, and none under another cut rule. The start line is not among them,
    unless its node is marked.
    """
    if layout.track.cut_rule != "checkpoints" or not layout.length > 0.0:
        return ()
    nodes: dict[float, int | None] = dict(_marked(layout))
    # The ends of a lap say nothing about the way between them.
    if not any(0.0 < station < layout.length for station in nodes):
        nodes |= dict.fromkeys(_automatic(layout))
    return tuple(
        Checkpoint(station, nodes[station], _lines(layout, station)) for station in sorted(nodes)
    )


def _leading_on(layout: Layout) -> Bools:
    """The sectors that gain progress. No lap needs a failure path, so it has no checkpoints."""
    return layout.sectors.exit_stations > layout.sectors.entry_stations


def _marked(layout: Layout) -> dict[float, int]:
    sectors, onward = layout.sectors, _leading_on(layout)
    usable = np.zeros(len(layout.stations), np.bool_)
    usable[sectors.source[onward]] = usable[sectors.target[onward]] = True
    return {
        float(layout.stations[row]): node.id
        for row, node in enumerate(layout.track.nodes)
        if node.checkpoint and usable[row]
    }


def _lines(layout: Layout, station: float) -> tuple[CheckLine, ...]:
    sectors = layout.sectors
    entries, exits = sectors.entry_stations, sectors.exit_stations
    before_exit = station < exits if station < layout.length else station <= exits
    lines: dict[int, CheckLine] = {}
    for row in np.flatnonzero(_leading_on(layout) & (entries <= station) & before_exit).tolist():
        u = float((station - entries[row]) / (exits[row] - entries[row]))
        line = CheckLine(point_in(layout, row, u, -1.0), point_in(layout, row, u, 1.0), row)
        # Two roads have one line at the gate that they share.
        gate = sectors.source[row] if u == 0.0 else sectors.target[row] if u == 1.0 else -1 - row
        lines.setdefault(int(gate), line)
    return tuple(lines.values())


def _automatic(layout: Layout) -> list[float]:
    """Split the lap at its farthest gate, and so on until no stretch is worth cutting.

    Gates that every route passes come first. A fork's roads get checkpoints of their own only if
    even the shortest of them is worth cutting.
    """
    sectors = layout.sectors
    main = np.flatnonzero(sectors.routes == 0)
    gates = np.append(sectors.source[main], sectors.target[main[-1]])
    stations = np.append(sectors.entry_stations[main], layout.length)
    points = layout.centres[gates, :2]
    shared, metres = _forks(layout, stations)
    allowed = _SAVING * abs(float(np.median(layout.widths[gates])))
    found: list[float] = []
    waiting = [(0, len(gates) - 1)]
    while waiting:
        first, last = waiting.pop()
        saving = metres[last] - metres[first] - norm(points[last] - points[first])
        if last - first < 2 or not saving > allowed:
            continue
        rows = np.arange(first + 1, last)
        if shared[rows].any():
            rows = rows[shared[rows]]
        detours = norm(points[rows] - points[first]) + norm(points[rows] - points[last])
        # Of gates that tie but for rounding, every machine must choose the same.
        row = int(rows[np.argmax(detours >= detours.max() * (1.0 - 1e-9))])
        found.append(float(stations[row]))
        waiting += [(first, row), (row, last)]
    return [each for each in found if 0.0 < each < layout.length]


def _forks(layout: Layout, stations: Floats) -> tuple[Bools, Floats]:
    """For the main route's gates: whether every route passes, and the metres by the shortest."""
    sectors = layout.sectors
    rows = np.flatnonzero(_leading_on(layout) & (sectors.routes > 0))
    entries, exits = sectors.entry_stations[rows], sectors.exit_stations[rows]
    middles = (stations[:-1] + stations[1:]) / 2.0
    shared, rates = np.ones(len(stations), np.bool_), np.ones(len(middles))
    for entry, exit_, length in zip(entries, exits, sectors.lengths[rows], strict=True):
        shared[stations.searchsorted(entry, "right") : stations.searchsorted(exit_)] = False
        beside = rates[middles.searchsorted(entry) : middles.searchsorted(exit_)]
        np.minimum(beside, length / (exit_ - entry), out=beside)
    # A branch's own gate may have the very station of one of the main route's.
    own = ~np.isin(sectors.source[rows], layout.topology.main)
    return shared & ~np.isin(stations, entries[own]), running_total(rates * np.diff(stations))
