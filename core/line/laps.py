"""Cutting a run into whole, legal laps, each with the places where it crossed the gates."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, dot, norm, rightward
from ..progress.tracker import Crossing, Tracker
from ..recording import Run
from ..scale import scale_of
from ..solver.corridor import to_segment
from ..track.geometry import TrackGeometry
from .smoothing import smoothed

_MOVED = 0.25  # m, or less for a model. Until then a car is standing, and its lap has not begun.


@dataclass(frozen=True, slots=True)
class DrivenLap:
    began: float
    time: float
    across: dict[int, float]
    """By gate, from -1 at the left edge to 1 at the right."""


def whole_laps(geometry: TrackGeometry, run: Run) -> Iterator[DrivenLap]:
    """The laps with no cut and no driving the wrong way, in order."""
    if geometry.track.cut_rule == "checkpoints":  # Its legal shortcuts are still no racing line.
        geometry = replace(geometry, track=replace(geometry.track, cut_rule="distance"))
    # A game may log the time of day, whose size would swamp the intervals.
    size = scale_of(geometry.track.vehicle.length).metres
    path = smoothed(Run(run.times - run.times[0], run.points), size)
    rows = np.column_stack([path.times, path.points]).tolist()
    # A log of one lap seldom starts or stops on the line, and may be one of its rows short of it.
    ends = norm(np.diff(run.points, axis=0))[[0, -1]]
    width = float(geometry.widths[geometry.topology.main[0]])
    allowance = min(width + float(ends.max()), geometry.length / 10.0)
    stint = _Stint(geometry, path)
    for row in rows:
        if not stint.drive(row):
            yield from stint.laps(allowance, 0.0)
            # A tracker gives a car nothing until it is back at its cut, which would lose the
            # next lap too.
            stint = _Stint(geometry, path)
    yield from stint.laps(allowance, allowance)


class _Stint:
    """The part of a run that one tracker follows, up to a cut."""

    def __init__(self, geometry: TrackGeometry, path: Run) -> None:
        self.geometry, self.path = geometry, path
        self.crossings: list[tuple[float, int, float]] = []
        """The time, the gate's row and the place across, of each forward crossing."""
        self.states: list[tuple[float, float, float]] = []
        """The time, the progress and the place across, whenever the car is tracked."""
        self.reversals: list[float] = []
        self.tracker = Tracker(geometry, on_gate=self._note)

    def drive(self, row: list[float]) -> bool:
        """Follow the car to a time and place. False if it cut the track."""
        tracker = self.tracker
        finished = tracker.finish_time is not None
        for event in tracker.update(*row):
            if event.kind == "cut":
                return False
            if event.kind == "wrong_way":
                self.reversals.append(event.time)
            elif event.kind == "route_changed":
                self._retrace(event.time, row[0])
        if not (tracker.off_track or finished):
            self.states.append((row[0], tracker.progress, tracker.across))
        return True

    def laps(self, late: float, early: float) -> Iterator[DrivenLap]:
        """The stint may begin `late` metres past the start, and end `early` metres short."""
        if not self.states:
            return
        geometry, length = self.geometry, self.geometry.length
        times, progress, across = np.array(self.states).T
        farthest, main = float(progress.max()), np.array(geometry.topology.main)
        moved = _MOVED * scale_of(geometry.track.vehicle.length).metres
        for lap in range(math.ceil(farthest / length) if geometry.closed else 1):
            line, flag = lap * length, (lap + 1) * length
            if progress[0] > line + late or farthest < flag - early - 1e-6:
                continue
            goal = flag if farthest >= flag else farthest - moved
            last = int(np.argmax(progress >= goal))
            if not last:
                continue
            origin = line if progress[:last].min() <= line else progress[0] + moved
            first = int(np.flatnonzero(progress[:last] <= origin)[-1])
            if goal <= origin or any(times[first] < at <= times[last] for at in self.reversals):
                continue
            began = float(np.interp(origin, progress[first : first + 2], times[first : first + 2]))
            ended = float(
                np.interp(goal, progress[last - 1 : last + 1], times[last - 1 : last + 1])
            )

            # A gate just before or after the log takes the car's nearest place across the road.
            stations = line + geometry.stations[main]
            found = dict.fromkeys(main[stations >= goal].tolist(), float(across[last]))
            found |= dict.fromkeys(main[stations <= origin].tolist(), float(across[first]))
            found |= {
                node: at for time, node, at in self.crossings if times[first] <= time <= times[last]
            }
            yield DrivenLap(began, (ended - began) * length / (goal - origin), found)

    def _note(self, crossing: Crossing) -> None:
        if crossing.forward:
            node = self.geometry.rows[crossing.node]
            self.crossings.append((crossing.time, node, crossing.across))

    def _retrace(self, changed: float, now: float) -> None:
        """Credit the stretch since the fork to the route that the car turned out to take.

        While two routes overlap, the tracker keeps a car on the first, and reports its gates.
        """
        geometry = self.geometry
        sectors, row = geometry.sectors, self.tracker.sector
        start, prev = geometry.topology.main[0], geometry.topology.prev
        passed: dict[int, float] = {}  # On this lap, before the change.
        for time, node, _ in reversed(self.crossings):
            if time <= changed:
                passed.setdefault(node, time)
                if node == start:
                    break
        route = [int(sectors.target[row]), int(sectors.source[row])]
        while route[-1] not in passed and route[-1] != start:
            route.append(prev[route[-1]])
        route.reverse()
        forked = passed.get(route[0], 0.0)
        first, stop = np.searchsorted(self.path.times, [forked, now], "right")
        span = slice(max(first - 1, 0), stop)
        times, points = self.path.times[span], self.path.points[span, :2]
        centres = geometry.centres[route, :2]
        reach = float(geometry.widths[route].max()) / 2.0 + geometry.track.run_off
        if any(to_segment(each, centres[:-1], centres[1:])[0].min() > reach for each in points[1:]):
            return  # It came by the other route after all, and strayed where the two merge.
        kept = [each for each in self.crossings if not forked < each[0] <= changed]
        missed = [self._cross(node, times, points) for node in route[1:-1]]
        self.crossings = sorted(kept + [each for each in missed if each])

    def _cross(self, node: int, times: Floats, points: Floats) -> tuple[float, int, float] | None:
        geometry = self.geometry
        relative = points - geometry.centres[node, :2]
        past = dot(relative, geometry.forward[node])
        rows = np.flatnonzero((past[:-1] < 0.0) & (past[1:] >= 0.0))
        if not len(rows):
            return None
        row = rows[np.argmin(norm(relative[rows]))]
        pair = slice(row, row + 2)
        offset = np.interp(0.0, past[pair], dot(relative[pair], rightward(geometry.forward[node])))
        time = float(np.interp(0.0, past[pair], times[pair]))
        return time, node, float(2.0 * offset / geometry.widths[node])
