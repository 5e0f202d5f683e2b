"""What a race, traffic or a test drive leaves behind: cars' poses at a fixed step."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from . import inputs
from .arrays import Bools, Floats, Ints
from .errors import TrackwrightError

TrackerEventKind = Literal[
    "lap", "finish", "off_track", "rejoin", "cut", "wrong_way", "route_changed"
]
RaceEventKind = Literal["contact", "reset", "branch", "barrier", "boost", "fall"]
"""What a race adds to the events of its trackers."""
TrafficEventKind = Literal["gridlock"]
EventKind = Literal[TrackerEventKind, RaceEventKind, TrafficEventKind]


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened to a car, such as a `lap`, at a time in seconds."""

    time: float
    kind: EventKind
    car: int = 0
    detail: int | None = None
    """The lap's number, or the id of the node, marker or waypoint concerned."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Recording:
    """Row `i` of each array is the time `i * step`, and each column is a car."""

    step: float
    positions: Floats
    """(rows, cars, 3): the middle of the car's underside, which is on the road unless it flies."""
    headings: Floats
    """Radians, anticlockwise from +X."""
    pitches: Floats
    """Radians, positive with the nose up."""
    speeds: Floats
    jumps: Bools
    """True where a reset put the car there, so that nothing lies between it and the row before."""
    channels: Mapping[str, Floats] = field(default_factory=dict)
    """Further values per row and car. A race has `place`, `lap` and `progress`."""
    signals: Ints | None = None
    """(rows, light groups): 0 for red, 1 for yellow and 2 for green."""
    events: tuple[Event, ...] = ()
    rolls: Floats | None = None
    """Radians about the car's length, positive with its right side up. Traffic has none."""
    airborne: Bools | None = None
    """True where a car is in the air. Traffic has none."""
    away: Bools | None = None
    """True where a car has left by a portal, and is nowhere on the map. None without portals."""

    @property
    def cars(self) -> int:
        return int(self.positions.shape[1])

    @property
    def times(self) -> Floats:
        return np.arange(len(self.positions), dtype=np.float64) * self.step

    @property
    def duration(self) -> float:
        return (len(self.positions) - 1) * self.step


@dataclass(frozen=True, eq=False)
class Run:
    """One car's logged path, at any rate."""

    times: Floats
    points: Floats
    """(rows, 2), or (rows, 3) where the log has heights."""
    name: str = "run"
    gps: bool = field(default=False, kw_only=True)
    """Whether a receiver logged it, so that it may drift by metres."""


def as_arrays(run: Run) -> Run:
    """The run with arrays of floats, if it has a point for each time."""
    inputs.require(run, Run, "The run")
    name = run.name if isinstance(run.name, str) else inputs.shown(run.name)
    times = inputs.floats(run.times, f"The times of the run {name!r}")
    points = inputs.floats(run.points, f"The points of the run {name!r}")
    if times.ndim != 1 or points.shape not in ((len(times), 2), (len(times), 3)):
        raise TrackwrightError(
            f"The run {name!r} needs one time and two or three coordinates in each row, "
            "and so one point for each time."
        )
    return Run(times, points, name, gps=inputs.flag(run.gps, f"The gps of the run {name!r}"))
