"""Putting a cut to a real `Tracker`."""

from dataclasses import dataclass
from functools import cached_property
from math import degrees

import numpy as np

from ..arrays import Complexes, Floats, Ints
from ..progress.tracker import Tracker
from ..track.poses import Pose
from .belts import Belts, Paths
from .ground import Going
from .trials import FINE, Field

_LOOKS = 200  # Places of a cut from which a distance is measured.
_OFF_THE_ROAD = 2.0  # Car lengths. A shorter stray is a matter of line.


@dataclass(frozen=True, eq=False)
class Attempt:
    """One cut that a car can drive, and what the rules made of it."""

    belt: Belts
    paths: Paths
    going: Going
    gain: float
    saved: float
    accepted: bool

    @cached_property
    def first(self) -> int:
        """The lap's row at which it leaves, as `last` is where it is back."""
        return int(self.belt.ends[0, 0])

    @cached_property
    def last(self) -> int:
        return int(self.belt.ends[0, 1])

    @property
    def points(self) -> Floats:
        return points_of(self.paths.places, self.going.heights)

    @property
    def strays(self) -> Ints:
        """(strays, 2): its rows just before and just after each part that is off the road."""
        changes = np.flatnonzero(np.diff(self.going.astray, prepend=False, append=False))
        return (changes.reshape(-1, 2) - (1, 0)).clip(0, len(self.going.astray) - 1)

    def apart(self, places: Complexes) -> Floats:
        """About how far each is from it."""
        own = self.paths.places[:: max(len(self.paths.places) // _LOOKS, 1)]
        apart: Floats = np.abs(places[:, None] - own).min(axis=1)
        return apart


def attempt(field: Field, belt: Belts) -> Attempt | None:
    """None if a close look finds that it cannot be driven, or that it keeps to the road."""
    trial, trace = field.traced(belt, FINE)
    least = _OFF_THE_ROAD * field.geometry.track.vehicle.length
    if not trace or not np.isfinite(trial.gains[0]) or trial.astray[0] < least:
        return None
    paths, going = trace
    accepted = accepts(Tracker(field.geometry), field, belt, points_of(paths.places, going.heights))
    return Attempt(belt, paths, going, float(trial.gains[0]), float(trial.saved[0]), accepted)


def accepts(tracker: Tracker, field: Field, belt: Belts, points: Floats) -> bool:
    first, last = belt.ends[0].tolist()
    tracker.reset(pose_on(field, first))
    # It may be taken for a car that went back, and so be a lap down.
    least = pose_on(field, last).progress - field.geometry.length / 2.0
    return replay(tracker, points) and tracker.progress > least


def replay(tracker: Tracker, points: Floats) -> bool:
    """Whether a car drives on through those with no cut, and ends on the track."""
    for point in points.tolist():  # No rule goes by the time.
        for event in tracker.update(0.0, *point):
            if event.kind == "cut":
                return False
    return not tracker.off_track


def pose_on(field: Field, row: int) -> Pose:
    """At a place of the lap. Its progress is only that of its sector's entry."""
    lap, sector = field.lap, int(field.lap.sectors[row])
    position = lap.places[row].real, lap.places[row].imag, lap.heights[row]
    progress = lap.laps_before[row] + field.geometry.sectors.entry_stations[sector]
    return Pose(position, degrees(lap.headings[row]), float(progress), sector)


def points_of(places: Complexes, heights: Floats) -> Floats:
    return np.stack([places.real, places.imag, heights], axis=1)
