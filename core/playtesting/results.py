"""What a playtest found. It is all plain data, which `dataclasses.asdict` makes fit for JSON."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from ..cheats.found import Cut, Exploit
from ..level import BranchMode, Vec3
from ..race.incidents import IncidentKind
from ..race.settings import RaceSettings
from .settings import PlaytestSettings, race_settings

MEASURES: Mapping[IncidentKind, str] = {
    "pass": "Passes",
    "contact": "Contacts",
    "off": "Off the Road",
    "reset": "Resets",
}
"""What is counted along the road, and its name."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Moment:
    """When something can be watched."""

    race: int
    """For `race_settings`, from 0. Sentences count races from 1."""
    time: float
    car: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    code: str
    position: Vec3
    message: str
    severity: Literal["problem", "hint"]
    """A problem makes the track unfair or broken. A hint is worth knowing."""
    radius: float
    """How far round the position it reaches, for framing it."""
    moment: Moment | None = None
    cut: Cut | None = None
    """For a cheat, or a minor or a tempting cut: its path and its fix."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Stretch:
    """A few road widths of one route. Together they cover every route."""

    place: str
    """Words such as "at Harbour" or "between Harbour and Tunnel"."""
    route: int
    """0 on the main route, and `i + 1` on branch `i`."""
    start: float
    """The station at which it begins, as `end` is where it ends."""
    end: float
    left: tuple[Vec3, ...]
    """Its left edge, in driving order. The right one has as many points."""
    right: tuple[Vec3, ...]
    counts: Mapping[IncidentKind, int]
    """Over all races, for every measure."""
    moments: Mapping[IncidentKind, Moment]
    """One example of each measure that happened here."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Place:
    """A node that has a name, or the middle of a branch that has one."""

    name: str
    position: Vec3
    route: int
    station: float


@dataclass(frozen=True, slots=True, kw_only=True)
class DriverResult:
    """Lap times are seconds, of flying laps where there are any, and None if it set none."""

    competence: float
    wins: int
    mean_place: float
    best_lap: float | None
    median_lap: float | None
    worst_lap: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class BranchUse:
    name: str
    """Its own, or words such as "Branch from node 3"."""
    fork: int
    mode: BranchMode
    visits: int
    taken: int
    gain: float
    """Seconds on a free road, and negative for a loss."""
    share: float
    """That gain, as a share of the lap."""
    raced_gain: float | None
    """The mean in the races, if cars drove both ways."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Estimate:
    """A measure, and the range in which it lies with 95% confidence."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Playtest:
    track: str
    """Its name."""
    settings: PlaytestSettings
    findings: tuple[Finding, ...]
    """The worst first."""
    stretches: tuple[Stretch, ...]
    """Route by route, in driving order. Neighbours share their ends."""
    wins_by_slot: tuple[int, ...]
    """Pole first."""
    fair_wins: tuple[int, int]
    """The fewest and the most wins that chance alone gives a slot, 95 times in 100."""
    skill: Estimate | None
    """The rank correlation of place with competence: 1 if the better driver is always ahead.
    None where the drivers are equal."""
    grid: Estimate | None
    """The same for the grid slot. None for a lone car."""
    drivers: tuple[DriverResult, ...]
    """From the worst to the best. Drivers of one competence count as one."""
    branches: tuple[BranchUse, ...]
    road_lap: float
    """Seconds for the quickest lap on the road, at the car's limits."""
    exploit: Exploit | None
    tempting: tuple[Cut, ...]
    minor: tuple[Cut, ...] = ()
    """Cuts that the rules accept, but that gain too little to make an exploit."""
    places: tuple[Place, ...] = ()
    """For labelling a map."""

    def race(self, index: int) -> RaceSettings:
        """The settings with which `Race` repeats one of the races, counted from 0."""
        return race_settings(self.settings, index)
