"""The authored data. Nothing here is derived, and nothing is checked until it is compiled.

Units are metres, seconds and m/s, with Z up. Angles are degrees, anticlockwise from +X.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from . import inputs
from .errors import TrackwrightError

Vec3 = tuple[float, float, float]
BranchMode = Literal["lever", "lead", "chance"]
Metric = Literal["station", "classic"]
CutRule = Literal["distance", "classic"]
Control = Literal["none", "stop", "light"]
RoadType = Literal["dirt", "street", "highway"]
Side = Literal["right", "left"]
Properties = Mapping[str, Any]
"""The artist's own values by name: text, numbers, booleans, and lists or mappings of them."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Vehicle:
    """A car's size and limits. The defaults are the touring car."""

    length: float = 4.5
    width: float = 1.8
    wheelbase: float = 2.7
    grip: float = 12.0
    """The most that the tyres give, in m/s², shared between cornering and changing speed."""
    acceleration: float = 6.0
    braking: float = 11.0
    top_speed: float = 70.0
    steering: float = 35.0
    """The front wheels' angle at full lock."""


VEHICLES: Mapping[str, Vehicle] = {
    "kart": Vehicle(
        length=1.9,
        width=1.3,
        wheelbase=1.05,
        grip=14.0,
        acceleration=5.0,
        braking=9.0,
        top_speed=30.0,
    ),
    "touring": Vehicle(),
    "formula": Vehicle(
        length=5.2,
        width=1.9,
        wheelbase=3.3,
        grip=25.0,
        acceleration=11.0,
        braking=24.0,
        top_speed=90.0,
        steering=30.0,
    ),
}


@dataclass(frozen=True, slots=True)
class Branch:
    """A fork's alternate way on, and what sends a car down it."""

    to: int
    mode: BranchMode = "lever"
    probability: float = 0.5
    """For `chance`: the share of visits that take the branch."""
    lead: float = 50.0
    """For `lead`: how far the player must be ahead of a car to open the branch to it."""
    open: bool = False
    """For `lever`: where the switch stands until something moves it."""


@dataclass(frozen=True, slots=True)
class Node:
    """A point on a track's centre line, with a gate across it."""

    id: int
    position: Vec3
    width: float = 10.0
    racing_line: float = 0.0
    """From -1 at the left edge to 1 at the right edge."""
    heading: float | None = None
    """None faces the node along the bisector of its neighbours."""
    next: int | None = None
    branch: Branch | None = None
    pinned: bool = False
    """Optimising and learning leave a pinned node's racing line alone."""
    properties: Properties = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class Track:
    """A circuit, where `next` leads back to the start, or else a sprint."""

    name: str = "Track"
    start: int | None = None
    """None starts at the first node listed."""
    nodes: tuple[Node, ...] = ()
    run_off: float = 3.0
    """How far outside the edges a car is still tracked."""
    cut_tolerance: float | None = None
    """The progress that a car may gain by leaving the road. None allows one track width."""
    metric: Metric = "station"
    cut_rule: CutRule = "distance"
    vehicle: Vehicle = Vehicle()
    """The car that races here, whose limits give the speed profile."""


@dataclass(frozen=True, slots=True)
class Waypoint:
    """A point on the middle of a road."""

    id: int
    position: Vec3
    control: Control = "none"
    spawn: bool = True
    """Whether cars may start on the roads that leave here."""
    green: float = 15.0
    yellow: float = 3.0
    all_red: float = 2.0
    properties: Properties = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class Link:
    """A road between two waypoints. A one-way road runs from `source` to `target`."""

    source: int
    target: int
    lanes: int = 1
    """In each direction."""
    lane_width: float = 3.5
    median: float = 0.0
    speed_limit: float = 13.9
    type: RoadType = "street"
    one_way: bool = False


@dataclass(frozen=True, slots=True)
class Roads:
    """A level's road network."""

    side: Side = "right"
    waypoints: tuple[Waypoint, ...] = ()
    links: tuple[Link, ...] = ()
    turn_points: int = 9
    """How many points draw each turn's arc."""


@dataclass(frozen=True, slots=True)
class Level:
    """Everything that an artist authors."""

    tracks: tuple[Track, ...] = ()
    roads: Roads = Roads()

    def track(self, name: str | None = None) -> Track:
        """The track of that name, or the first one."""
        if not isinstance(name, str | None):
            inputs.refuse(name, "A track's name", "text")
        tracks = inputs.require_each(self.tracks, Track, "the level's tracks")
        if not tracks:
            raise TrackwrightError("The level has no track.")
        for track in tracks:
            if name is None or (isinstance(track.name, str) and track.name == name):
                return track
        names = ", ".join(repr(track.name) for track in tracks)
        raise TrackwrightError(f"The level has no track named {name!r}; it has {names}.")
