"""Where things happen in a race."""

from dataclasses import dataclass
from typing import Literal

from ..level import Vec3
from .results import Results

IncidentKind = Literal["pass", "contact", "off", "reset"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Incident:
    kind: IncidentKind
    """`contact` is with a car or a wall, and `off` is leaving the road and its kerbs."""
    time: float
    car: int
    other: int | None
    """The car that it passed or touched."""
    position: Vec3
    """Where it began: for a reset, where the car was last on the road."""
    sector: int


@dataclass(frozen=True, slots=True)
class RaceLog:
    results: Results
    incidents: tuple[Incident, ...]
    """In the order of their times, and for each car only up to its finish."""
    forks: tuple[tuple[float, int, int], ...] = ()
    """The time, the car and the fork's node id for each branch taken, in the order of time."""
