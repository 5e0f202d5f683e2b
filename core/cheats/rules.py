"""A quick guess at what the cut rules say of many cuts. Only a `Tracker` decides."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..track.checkpoints import checkpoints_of
from ..track.geometry import TrackGeometry
from ..track.routes import NONE
from ..track.section import usual_width
from .belts import Paths
from .ground import Going
from .lap import Lap

_RUN_OFFS = 4.0  # What a chicane's run-off saves, in its breadths. No rule counts that.
_LONGEST = 50.0  # Road widths. Without a limit, the work would grow faster than the track.
_NUDGE = 1e-9  # Of the lap, so that a gate at a sector's entry counts as passed in that sector.


class Rules:
    def __init__(self, geometry: TrackGeometry, lap: Lap) -> None:
        track, sectors = geometry.track, geometry.sectors
        self._lap, self._length = lap, geometry.length
        self._entries = sectors.entry_stations + _NUDGE * geometry.length
        self._spans = np.abs(sectors.exit_stations - sectors.entry_stations)
        tolerance = usual_width(geometry) if track.cut_tolerance is None else track.cut_tolerance
        self.free = _RUN_OFFS * track.run_off
        """The metres that a cut may save without leaving the run-off."""
        self.most_saved = tolerance + self.free
        """The metres beyond which a cut that is judged by distance is hardly worth a try."""
        self.longest = self.most_saved + _LONGEST * usual_width(geometry)
        """The most road that such a cut leaves out. Several in a row stand for a longer one."""
        checkpoints = checkpoints_of(geometry)
        self._required = np.array([x.station for x in checkpoints if not x.automatic])
        self._freeing = np.unique([0.0, *(x.station for x in checkpoints)])
        self._by_distance = track.cut_rule == "distance"
        if track.cut_rule == "classic":
            gates = np.unique(sectors.source[lap.sectors])
            self._required = self._freeing = np.sort(
                geometry.stations[gates[gates < len(track.nodes)]]
            )

    def gates_between(self, ends: Ints) -> tuple[Floats, Bools]:
        """For each cut: how many gates it must pass, and whether a distance judges it otherwise."""
        required, freeing = (self._due(each, ends) for each in (self._required, self._freeing))
        return required, (freeing > 0.0) | self._by_distance

    def gate_rows(self) -> Ints:
        """The lap's rows at which it passes a gate, the start line among them."""
        lap = self._lap
        behind = self._behind(self._freeing, lap.laps_before + self._entries[lap.sectors])
        return np.flatnonzero(np.diff(behind, prepend=-np.inf, append=np.inf))

    def saved(self, paths: Paths, going: Going) -> Floats:
        """For each cut, the metres that it saves. Each spell off the road counts by itself."""
        lap, rows = self._lap, np.flatnonzero(~going.astray)
        owners, metres = paths.owners[rows], lap.count * lap.spacing
        first, last = (paths.ends[owners] * lap.spacing).T
        gained = lap.metres_at(going.stations[rows]) - first
        if lap.closed:
            back = (metres - (last - first)) / 2.0
            gained = (gained + back) % metres - back
        begins, ends = paths.shares[rows] == 0.0, paths.steps[rows] == 0.0
        gained[begins], gained[ends] = 0.0, (last - first)[ends]
        # To cross a stretch that it has driven already is no return to the road.
        kept = gained >= 0.0
        rows, owners, gained = rows[kept], owners[kept], gained[kept]
        spells = (np.diff(rows) > 1) & (np.diff(owners) == 0)
        savings = np.diff(gained) - np.diff(rows) * paths.steps[rows[:-1]]
        totals = np.bincount(owners[1:], np.maximum(savings, 0.0) * spells, len(paths.ends))
        return totals.astype(np.float64)

    def judge(self, paths: Paths, sectors: Ints) -> tuple[Bools, Bools]:
        """For each cut: whether it misses a gate that it must pass, and whether it is measured."""
        if self._by_distance:
            return np.zeros(len(paths.ends), np.bool_), np.ones(len(paths.ends), np.bool_)
        before, after = sectors[:-1], sectors[1:]
        rows = np.flatnonzero(
            (before != after) & (before != NONE) & (after != NONE) & (paths.steps[:-1] > 0.0)
        )
        before, after = before[rows], after[rows]
        start, moves = self._entries[before], self._entries[after] - self._entries[before]
        if self._lap.closed:
            moves -= self._length * np.rint(moves / self._length)
        # Two legs may touch, and a step from one to the other passes nothing.
        spans = np.maximum(self._spans[before], self._spans[after])
        moves *= np.abs(moves) <= spans + 4.0 * paths.steps[rows]

        def misses(gates: Floats) -> Bools:
            passed = self._behind(gates, start + moves) - self._behind(gates, start)
            counts = np.bincount(paths.owners[rows], passed, len(paths.ends))
            return counts < self._due(gates, paths.ends)

        return misses(self._required), misses(self._freeing)

    def _due(self, gates: Floats, ends: Ints) -> Floats:
        lap = self._lap
        behind = self._behind(gates, lap.laps_before[ends] + self._entries[lap.sectors[ends]])
        return behind[:, 1] - behind[:, 0]

    def _behind(self, gates: Floats, progress: Floats) -> Floats:
        laps, stations = np.divmod(progress, self._length)
        behind: Floats = laps * len(gates) + np.searchsorted(gates, stations)
        return behind
