"""Replaying a logged run through a tracker."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import TrackwrightError
from ..recording import Event, Run, as_arrays
from ..track.geometry import TrackGeometry
from .tracker import Crossing, Tracker


@dataclass(frozen=True, eq=False, kw_only=True)
class Score:
    """What a run achieved."""

    progress: Floats
    """One for each row of the run."""
    lap_times: tuple[float, ...]
    """The first runs from the run's first row."""
    finish_time: float | None
    events: tuple[Event, ...]
    crossings: tuple[Crossing, ...]

    @property
    def laps(self) -> int:
        return len(self.lap_times)


def score(geometry: TrackGeometry, run: Run, *, laps: int | None = None) -> Score:
    """Track a run. It cannot be reset, so after a cut it gains nothing until it is back."""
    run = as_arrays(run)
    crossings: list[Crossing] = []
    tracker = Tracker(geometry, laps=laps, on_gate=crossings.append)
    events: list[Event] = []
    progress: list[float] = []
    try:
        for time, point in zip(run.times.tolist(), run.points.tolist(), strict=True):
            events += tracker.update(time, *point)
            progress.append(tracker.progress)
    except TrackwrightError as error:
        raise TrackwrightError(f"{run.name}, sample {len(progress) + 1}: {error}") from error
    return Score(
        progress=np.array(progress, dtype=np.float64),
        lap_times=tuple(tracker.lap_times),
        finish_time=tracker.finish_time,
        events=tuple(events),
        crossings=tuple(crossings),
    )
