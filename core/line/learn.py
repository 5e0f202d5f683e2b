"""Learning the racing line from runs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from .. import inputs
from ..arrays import Floats
from ..diagnostics import refuse_errors
from ..errors import TrackwrightError
from ..level import Track
from ..limits import FARTHEST
from ..recording import Run, as_arrays
from ..track.geometry import TrackGeometry, compile_track
from ..track.search import Search, usual_clearance
from ..track.stored_line import with_line
from .drift import steadied
from .laps import whole_laps

_LEEWAY = 1.25  # m to each side of a line from GPS.
_HALVING = 0.05  # In a blend, a lap's weight halves for each such share that it is slower.


@dataclass(frozen=True, slots=True)
class LearnedLap:
    """A lap that shaped the line."""

    run: str
    """The run's name."""
    began: float
    """On the run's own clock."""
    time: float


@dataclass(frozen=True, slots=True)
class LearnedLine:
    """A track with its new racing line, and where that came from."""

    track: Track
    laps: tuple[LearnedLap, ...]
    """Fastest first."""
    uncrossed: tuple[int, ...]
    """The ids of the nodes that no counted lap crossed, which keep their positions."""


def learn_line(track: Track, runs: Iterable[Run], *, blend: bool = False) -> LearnedLine:
    """Put the racing line where the fastest lap to cross each gate crossed it.

    With `blend` every lap has a say, and a faster one more. Cut, reversed and incomplete laps do
    not count, and pinned nodes stay. GPS runs are always blended, and their line is smoothed.
    """
    geometry = compile_track(track)
    refuse_errors(geometry.diagnostics, "learn a line")
    track, blend = geometry.track, inputs.flag(blend, "The value of blend")
    if track.metric == "classic":  # Laps are told apart by progress, which this metric lets jump.
        geometry = compile_track(replace(track, metric="station"))
    logs = [_checked(run) for run in inputs.require_each(runs, Run, "the runs")]
    logs = [steadied(geometry, run) if run.gps else run for run in logs]
    laps = [(lap, run) for run in logs for lap in whole_laps(geometry, run)]
    if not laps:
        names = ", ".join(repr(run.name) for run in logs) or "an empty list of runs"
        raise TrackwrightError(
            f"No lap of {track.name} in {names} counts; drive one from start to finish, "
            "without cutting the track or going the wrong way."
        )
    laps.sort(key=lambda each: each[0].time)

    sums, weights = np.zeros((2, len(geometry.centres)))
    best = np.full(len(geometry.centres), np.nan)  # The time of the fastest lap through each gate.
    used = []
    for lap, run in laps:
        nodes = np.array(list(lap.across), dtype=np.int64)
        fresh = np.isnan(best[nodes])
        best[nodes[fresh]] = lap.time
        blended = blend or run.gps  # One lap's drift is as wide as the road, and many cancel out.
        weight = 0.5 ** ((lap.time / best[nodes] - 1.0) / _HALVING) if blended else fresh
        sums[nodes] += weight * np.clip(list(lap.across.values()), -1.0, 1.0)
        weights[nodes] += weight
        if weight.any():
            used.append(LearnedLap(run.name, float(run.times[0]) + lap.began, lap.time))
    uncrossed = tuple(track.nodes[i].id for i in np.flatnonzero(weights[: len(track.nodes)] == 0.0))
    positions = sums / np.where(weights > 0.0, weights, np.nan)
    if any(run.gps for _, run in laps):
        positions = _straightened(geometry, positions)
    learned = replace(with_line(geometry, positions), metric=track.metric)
    return LearnedLine(learned, tuple(used), uncrossed)


def _straightened(geometry: TrackGeometry, positions: Floats) -> Floats:
    """The least curved line that is within a receiver's error of this one, and clears the edges."""
    search = Search(geometry, usual_clearance(geometry.track.vehicle))
    learned = search.placed & ~np.isnan(positions)
    offsets = np.where(learned, positions, geometry.across) * geometry.widths / 2.0
    leeway = np.outer([-1.0, 1.0], learned * _LEEWAY * search.scale)
    search.bounds = np.clip(offsets + leeway, *search.room)
    search.smooth()
    return np.where(learned, search.across(), positions)


def _checked(run: Run) -> Run:
    run = as_arrays(run)
    times = run.times
    in_range = (np.abs(times) < inputs.LARGEST) & (np.abs(run.points) < FARTHEST).all(axis=1)
    if len(times) < 2:
        fault = "has fewer than two rows"
    elif len(bad := np.flatnonzero(~in_range)):
        fault = f"is out of range in row {bad[0] + 1}"
    elif len(bad := np.flatnonzero(np.diff(times) < 0.0)):
        fault = f"goes back in time in row {bad[0] + 2}"
    elif times[-1] == times[0]:
        fault = "has the same time in every row"
    else:
        return run
    raise TrackwrightError(f"The run {run.name!r} {fault}.")
