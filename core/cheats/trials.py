"""Timing many cuts at once, nearly as the speed model would."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, running_total
from ..motion.rules import tightest_curvature
from ..scale import scale_of
from ..track.geometry import TrackGeometry
from ..track.section import usual_width
from .belts import Belts, Paths, paths_of, pieces_of
from .ground import Going, Ground
from .lap import Lap
from .rules import Rules

COARSE, USUAL, FINE = 0.5, 0.3, 0.1
"""The road widths between a path's places: to find cuts, to improve them, and to prove them."""

_NOTICEABLE = 0.5  # Seconds, which shrink with a model. A smaller gain is a matter of line.
_LONGEST = 1.5  # Times the length of the road that a cut leaves out.
_BATCH = 60_000  # Places at a time.
_LEAST_SPARE = 0.2  # The share of its grip that a car in a bend is taken to have for its pedals.


@dataclass(frozen=True)
class Trials:
    """By cut."""

    gains: Floats
    """Seconds, and minus infinity for one that cannot be driven."""
    saved: Floats
    """The metres that it saves, or 0 if no rule measures them."""
    astray: Floats
    """The metres that it is off the road."""
    lengths: Floats
    turns: Floats
    """The radians that it turns, left and right together."""
    misses: Bools
    """Whether it leaves out a gate that must be passed, or too much road to be worth a try."""


class Field:
    """One lap of a track, with the ground and the rules that its cuts meet."""

    def __init__(self, geometry: TrackGeometry, lap: Lap) -> None:
        vehicle = geometry.track.vehicle
        self.geometry, self.lap, self.width = geometry, lap, usual_width(geometry)
        self.ground, self.rules = Ground(geometry, COARSE * self.width), Rules(geometry, lap)
        self.least_gain = _NOTICEABLE * scale_of(vehicle.length).seconds
        self.tightest = 1.0 / tightest_curvature(vehicle)
        """The radius at full lock."""

    def rows(self, widths: float) -> int:
        """So many road widths along the lap."""
        return max(round(widths * self.width / self.lap.spacing), 1)

    def trials(self, belts: Belts, spacing: float) -> Trials:
        return self.traced(belts, spacing)[0]

    def traced(self, belts: Belts, spacing: float) -> tuple[Trials, tuple[Paths, Going] | None]:
        """With the places of the last batch that was driven, which for one cut are all of them."""
        lap, count = self.lap, len(belts)
        pieces, (first, last) = pieces_of(belts, lap), belts.ends.T
        lengths, skipped = pieces.lengths.sum(axis=1), (last - first) * lap.spacing
        found = Trials(
            gains=np.full(count, -np.inf),
            saved=np.zeros(count),
            astray=np.zeros(count),
            lengths=lengths,
            turns=np.abs(pieces.lengths * pieces.curvatures).sum(axis=1),
            misses=np.zeros(count, np.bool_),
        )
        usable = (lengths < _LONGEST * skipped) & (last - first < lap.count)
        # A boost that a cut leaves out would still push it after it is back.
        usable &= ~lap.gaps[first] & ~lap.gaps[last] & (lap.limits.boost[last] == 0.0)
        # A car that a tracker first sees in the second half of a lap is behind the line.
        stations = self.geometry.sectors.exit_stations[lap.sectors[last]]
        usable &= (last <= lap.first + lap.count) | (stations <= self.geometry.length / 2.0)
        batches = np.cumsum(np.where(usable, lengths, 0.0)) // (_BATCH * spacing * self.width)
        trace = None
        for batch in np.unique(batches[usable]):
            rows = usable & (batches == batch)
            paths = paths_of(belts.ends[rows], pieces[rows], spacing * self.width)
            going = self.ground.under(paths, lap)
            found.gains[rows] = self._gains(paths, going)
            misses, measured = self.rules.judge(paths, going.sectors)
            found.misses[rows] = misses | (measured & (skipped[rows] > self.rules.longest))
            found.saved[rows] = self.rules.saved(paths, going) * measured
            found.astray[rows] = paths.totals(paths.steps * going.astray)
            trace = paths, going
        return found, trace

    def _gains(self, paths: Paths, going: Going) -> Floats:
        lap, limits, (first, last) = self.lap, going.limits, paths.ends.T
        demands = np.abs(paths.curvatures) / limits.left
        caps = 1.0 / np.maximum(demands, limits.top**-2.0)
        caps[paths.firsts] = np.minimum(caps[paths.firsts], lap.reachable[first])
        caps[paths.lasts] = np.minimum(caps[paths.lasts], lap.allowed[last])
        # From one cut to the next, any speed can be reached.
        apart, squares = caps.max() * (paths.steps == 0.0), 0.0 * caps
        for _ in range(2):  # The second time, with the grip that the first speeds leave.
            spare = np.sqrt(np.maximum(1.0 - (squares * demands) ** 2, _LEAST_SPARE**2))
            pedals = np.minimum(limits.drive * spare, limits.engine), limits.brake * spare
            up, down = (running_total((2.0 * paths.steps * each + apart)[:-1]) for each in pedals)
            squares = np.minimum.accumulate(caps - up) + up
            squares = np.minimum.accumulate((squares + down)[::-1])[::-1] - down
        squares = np.maximum(squares, 0.0)
        speeds = np.sqrt(squares)
        spent = paths.totals(2.0 * paths.steps / (speeds + np.roll(speeds, -1) + 1e-9))
        spent += lap.lost_before(first, squares[paths.firsts])
        spent += lap.lost_after(last, squares[paths.lasts])
        gains = lap.times[last] - lap.times[first] - spent
        return np.where(paths.totals(going.blocked) > 0.0, -np.inf, gains)
