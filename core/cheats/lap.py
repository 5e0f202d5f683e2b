"""The quickest lap on the road, from which every cut leaves and against which it is timed."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints, running_total
from ..line.optimise import optimise_line
from ..motion.pace import Limits, elapsed, fastest
from ..race.branches import ideal_gains
from ..track.course import IDEAL, Course
from ..track.geometry import TrackGeometry, compile_track
from ..track.routes import NONE
from ..track.section import JUMP, stretches

_LAPS = 4  # A cut leaves on the second, and is felt for up to a lap before and after.
_LOOKS = np.linspace(0.0, 1.0, 16) ** 2  # Where a change of speed is followed, within its reach.
_LEAST_SPARE = 0.5  # The share of its grip that a car below the lap's speed has for its pedals.
_TO_SPARE = 1.1  # Times the square of the least speed that clears a gap.


class Lap:
    """Arrays have a row for each evenly spaced place. A circuit's go round several times."""

    def __init__(self, geometry: TrackGeometry, line: Floats, gates: list[int]) -> None:
        self.closed = closed = geometry.closed
        course, vehicle = Course(geometry, line, gates, closed=closed), geometry.track.vehicle
        self.spacing, self.count = course.spacing, len(course.along) - 1
        """`count` is of the steps in one lap."""
        self.first = self.count * closed
        """The row at which the lap begins."""
        turns, rows = np.divmod(np.arange(self.count * _LAPS), self.count)
        if not closed:
            turns, rows = np.zeros(self.count + 1, np.int64), np.arange(self.count + 1)
        self.last = len(rows) - 1
        (driven, lifts), limits = course.drive(first=0.0), course.limits()
        limits = limits._replace(
            engine=limits.engine * (lifts == 0.0), top=np.minimum(limits.top, course.targets(IDEAL))
        )
        self.places = (course.places @ (1.0, 1.0j))[rows]
        self.headings = np.angle(course.directions @ (1.0, 1.0j))[rows]
        self.heights, self.curvatures = (course.heights + lifts)[rows], course.curvatures[rows]
        self.limits = Limits(*(each[rows] for each in limits))
        self.sectors: Ints = course.under[rows]
        self.laps_before: Floats = (turns - closed) * geometry.length
        """The progress at which each place's lap begins."""
        own = geometry.sectors.entry_stations[course.sectors]
        self._stations, self._gate_metres = np.append(own, geometry.length), course.gates
        self.gaps = (stretches(geometry, "span") == JUMP)[self.sectors]

        def squares(**changes: Floats) -> Floats:
            steps, own = np.diff(course.along), limits._replace(**changes)
            speeds = fastest(steps, course.curvatures, own, closed=closed, first=0.0)
            found: Floats = speeds[rows] ** 2
            return found

        endless = np.full(len(lifts), vehicle.top_speed**2 / self.spacing)
        self.squares = squares()
        """Of the speeds, as are the next two."""
        self.reachable = squares(brake=endless)
        """For a car that need not brake for what lies ahead."""
        self.allowed = squares(drive=endless, engine=endless)
        """For one that comes from anywhere."""
        self.times = elapsed(np.full(self.last, self.spacing), np.sqrt(self.squares))
        self.time = float(self.times[self.count])

        full = self.limits
        used = self.squares * self.curvatures / np.where(self.curvatures > 0, full.left, full.right)
        spare = np.sqrt(np.maximum(1.0 - used * used, _LEAST_SPARE**2))
        pedals = np.minimum(full.drive * spare, full.engine) + full.boost, full.brake * spare
        self._slacks = [
            running_total(np.maximum(2.0 * self.spacing * each[:-1] - change, 0.0))
            for each, change in zip(pedals, np.diff(self.squares) * [[1.0], [-1.0]], strict=True)
        ]
        """How much a slower car catches up by the engine, and how much it saves of the brakes."""
        gentlest = min(vehicle.acceleration, vehicle.braking, vehicle.grip)
        reach = min(self.squares.max() / (2.0 * gentlest * self.spacing), self.count)
        self._looks = np.ceil(_LOOKS * reach).astype(np.int64)
        self._gaps_before, self._needed = np.cumsum(self.gaps), _needed(course, driven)[rows]

    def metres_at(self, stations: Floats) -> Floats:
        """How far along it is level with those."""
        return np.interp(stations, self._stations, self._gate_metres)

    def lost_before(self, rows: Ints, squares: Floats) -> Floats:
        """The seconds that it costs to come to each place at that speed, and not at the lap's."""
        return self._lost(np.maximum(rows[:, None] - self._looks, 0), squares, backwards=True)

    def lost_after(self, rows: Ints, squares: Floats) -> Floats:
        """The same for going on from there."""
        looks = np.minimum(rows[:, None] + self._looks, self.last)
        return self._lost(looks, squares, backwards=False)

    def _lost(self, rows: Ints, squares: Floats, *, backwards: bool) -> Floats:
        usual, slack = self.squares[rows], self._slacks[backwards][rows]
        most = (self.reachable if backwards else self.allowed)[rows]
        change = squares[:, None] - usual[:, :1]
        slower = np.minimum(change + np.abs(slack - slack[:, :1]), 0.0)
        faster = np.minimum(change, np.minimum.accumulate(most - usual, axis=1))
        own = np.maximum(usual + np.where(change < 0.0, slower, faster), 0.0)
        steps = np.abs(np.diff(rows, axis=1)) * self.spacing
        own_time, usual_time = (
            (2.0 * steps / (speeds[:, :-1] + speeds[:, 1:] + 1e-9)).sum(axis=1)
            for speeds in (np.sqrt(own), np.sqrt(usual))
        )
        jumps = np.diff(self._gaps_before[rows], axis=1) != 0
        falls = (jumps & (own < np.minimum(self._needed[rows], usual))[:, :-1]).any(axis=1)
        return np.where(falls, np.inf, own_time - usual_time)


def _needed(course: Course, speeds: Floats) -> Floats:
    """By place: the square of the speed that the nearest gap takes."""
    jumps = list(course.relief.jumps(speeds)) if course.relief else []
    if not jumps:
        return np.zeros_like(speeds)
    lips, needed = np.array([(each.lip, each.needed) for each in jumps]).T
    nearest = np.searchsorted((lips[:-1] + lips[1:]) / 2.0, np.arange(len(speeds)))
    squares: Floats = _TO_SPARE * needed[nearest] ** 2
    return squares


def road_laps(geometry: TrackGeometry) -> list[Lap]:
    """The main route's, and after it the one by every branch that gains, if any does.

    They are on the fastest line, whatever the track's own, so that a better line is no cheat.
    """
    track, clearance = geometry.track, geometry.track.vehicle.width / 2.0
    unpinned = replace(track, nodes=tuple(replace(each, pinned=False) for each in track.nodes))
    quick = compile_track(optimise_line(unpinned, clearance=clearance, objective="time").track)
    gains = zip(quick.topology.branches, ideal_gains(quick), strict=True)
    routes = [_route(quick, set()), _route(quick, {path[0] for path, gain in gains if gain > 0.0})]
    return [Lap(quick, quick.line, each) for each in routes[: 1 + (routes[0] != routes[1])]]


def _route(geometry: TrackGeometry, forks: set[int]) -> list[int]:
    """The gates of a lap that branches at those. A pit lane has a start of its own."""
    topology, sectors = geometry.topology, geometry.sectors
    rows, gate = dict[int, int](), topology.main[0]
    while gate != NONE and gate not in rows:
        rows[gate] = len(rows)
        gate = (topology.alternate if gate in forks else topology.next)[gate]
    if gate == NONE:
        return list(rows)
    loop, starts = list(rows)[rows[gate] :], set(sectors.target[sectors.ends_lap].tolist())
    first = next(row for row, each in enumerate(loop) if each in starts)
    return loop[first:] + loop[: first + 1]
