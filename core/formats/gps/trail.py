"""The way that a log went, as evenly spaced places with no spikes, stops or jitter."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Complexes, Floats, norm, running_total
from ...errors import TrackwrightError
from ...line.smoothing import smoothed
from ...recording import Run
from ...series import blurred, covered, running_median, stretches
from . import fixes

REACH = 25.0
"""Metres by which two passes of one place may differ."""
_STEPS = 12  # To that reach.
_MOST_PLACES = 20  # For each fix.
_NO_ROAD = "its points scatter round one place, and follow no road"
_STRIDE = 12.0  # Times the noise: a step to whose length the noise adds little.
_LOST = 3.5  # Times the usual interval.


@dataclass(frozen=True, eq=False)
class Trail:
    places: Complexes
    misses: Complexes
    """From the places to the fixes. Over many laps, their mean is what smoothing took away."""
    heights: Floats
    widths: Floats
    times: Floats
    driven: Floats
    """Metres so far, from fix to fix, whatever became of those fixes here."""
    seen: Floats
    """1 where the log has fixes, and 0 across a dropout."""
    step: float
    reach: float
    """`REACH`, or less on a tiny track, or more where fixes are very far apart."""
    noise: float
    spacing: float
    """The usual distance between fixes."""
    spikes: int
    stops: int

    @property
    def span(self) -> int:
        """The reach in steps."""
        return max(round(self.reach / self.step), 1)


def reach_of(points: Floats, most: float = REACH) -> float:
    return min(most, float(np.ptp(points[:, :2], axis=0).max()) / 7.0)


def trail_of(points: Floats, widths: Floats, times: Floats | None) -> Trail:
    clock = fixes.guessed_times(points) if times is None else times - times[0]
    sound = fixes.sound_fixes(clock, points)
    spikes, rows = len(points) - len(sound), np.column_stack([clock, points, widths])[sound]
    noise = fixes.noise_of(rows[:, 1:])
    if len(rows) < 5 or reach_of(rows[:, 1:], np.inf) <= noise:
        raise TrackwrightError(_NO_ROAD)
    reach = reach_of(rows[:, 1:])
    speed = fixes.usual_speed(rows[:, 0], running_median(rows[:, 1:3], 2), 2.0 * reach)
    if not speed:
        raise TrackwrightError(_NO_ROAD)
    still = fixes.standing(rows[:, 0], rows[:, 1:], speed, reach)
    spells = rows[:, 0][stretches(still) - np.array([0, 1])]
    stops = int(np.count_nonzero(np.diff(spells) > 4.0 * reach / speed))
    marks = rows[fixes.spaced(rows[:, 1:], max(reach / 2.0, _STRIDE * noise))]
    rows[:, 3] = running_median(rows[:, 3], 2)

    intervals = np.diff(rows[:, 0], prepend=0.0)
    tick = max(float(np.median(intervals)), reach / 8.0 / speed)
    starts = fixes.groups_of(rows[:, 0], rows[:, 1:], still, tick / 1.001, reach)
    rows = np.add.reduceat(rows, starts) / np.diff(starts, append=len(rows))[:, None]
    kept = _onward(rows[:, 1:3], still[starts], reach)
    rows, still = rows[kept], still[starts][kept]
    if len(rows) < 4:
        raise TrackwrightError(_NO_ROAD)

    # The clock skips each stop, so that the car seems to drive on through it.
    gaps, intervals = norm(np.diff(rows[:, 1:], axis=0)), np.diff(rows[:, 0])
    driven = np.where(still[1:] | still[:-1], gaps / (0.3 * speed), intervals)
    driven = np.clip(np.minimum(intervals, gaps / (0.1 * speed) + tick), None, driven + tick)
    moving = running_total(driven / tick)
    longest = float(gaps.sum()) / (_MOST_PLACES * len(points))
    step = max(reach / _STEPS, longest)
    path = smoothed(Run(moving, rows[:, 1:3]), step)
    places: Complexes = path.points[:, 0] + 1j * path.points[:, 1]
    along = covered(places)
    even = np.linspace(0.0, along[-1], max(round(along[-1] / step), 4) + 1)
    at = np.interp(even, along, path.times)
    usual = running_median(driven, 4)
    lost = (driven > _LOST * usual) & (gaps > reach) & ~(still[1:] | still[:-1])
    seen = (~lost[np.clip(np.searchsorted(moving, at) - 1, 0, len(lost) - 1)]).astype(np.float64)
    misses = rows[:, 1] + 1j * rows[:, 2] - np.interp(moving, path.times, places)
    when = np.interp(at, moving, rows[:, 0])
    return Trail(
        places=np.interp(even, along, places),
        misses=np.interp(at, moving, misses),
        heights=np.interp(at, moving, rows[:, 3]),
        widths=np.interp(at, moving, rows[:, 4]),
        times=when,
        driven=np.interp(when, marks[:, 0], covered(marks[:, 1] + 1j * marks[:, 2])),
        seen=seen * blurred(seen, 2),
        step=float(even[1]),
        reach=max(reach, 3.0 * step),
        noise=noise,
        spacing=float(np.median(gaps)),
        spikes=spikes,
        stops=stops,
    )


def _onward(points: Floats, still: Bools, reach: float) -> Bools:
    """False for the fixes near a stop that drift has put behind those before them."""
    near = still.copy()
    for first, stop in stretches(still).tolist():
        # Only the fixes within reach of it: at one a second, the next few may be a whole hairpin.
        for end, rows in (
            (first, slice(max(first - 6, 0), first)),
            (stop - 1, slice(stop, stop + 6)),
        ):
            near[rows] |= norm(points[rows] - points[end]) < reach
    near |= np.append(near[1:], False) | np.append(False, near[:-1])
    places = (points[:, 0] + 1j * points[:, 1]).tolist()
    kept = np.ones(len(places), np.bool_)
    for first, stop in stretches(near).tolist():
        way = (places[stop - 1] - places[first]).conjugate()
        last = first
        for row in range(first + 1, stop - 1):
            ahead = ((places[row] - places[last]) * way).real > 0.0
            kept[row] = ahead and ((places[stop - 1] - places[row]) * way).real > 0.0
            last = row if kept[row] else last
        if still[first:stop].mean() > 0.5 and stop - first > 24:  # A crawl, which may well turn.
            kept[first:stop] = True
    return kept
