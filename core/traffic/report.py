"""How well the traffic flowed."""

from dataclasses import dataclass

from ..city.driving import KMH
from ..diagnostics import name_ids
from ..level import Control
from .gridlock import Gridlock

_MOST_LISTED = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class JunctionReport:
    """A wait is the seconds that a car stood between its last junction and this one."""

    waypoint: int
    control: Control
    passed: int
    mean_wait: float
    """Of the cars that have passed."""
    longest_wait: float
    """Of those, and of the cars that are still waiting."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TrafficReport:
    """`str()` gives it as text."""

    cars: int
    seconds: float
    throughput: float
    """Cars through junctions in a minute, over all the junctions."""
    mean_speed: float
    junctions: tuple[JunctionReport, ...]
    gridlocks: tuple[Gridlock, ...]

    def __str__(self) -> str:
        cars = "1 car" if self.cars == 1 else f"{self.cars} cars"
        lines = [
            f"{cars} for {self.seconds:g} s, at a mean of {self.mean_speed / KMH:.1f} km/h",
            f"Throughput: {self.throughput:.1f} cars a minute through junctions",
            f"Gridlocks: {len(self.gridlocks)}",
            *(
                f"  at {each.time:.0f} s, round {name_ids('waypoint', each.waypoints)}"
                for each in self.gridlocks
            ),
            "Waypoint  Control  Passed  Mean wait  Longest wait",
        ]
        worst = sorted(self.junctions, key=lambda each: -each.mean_wait)
        lines += [
            f"{each.waypoint:8}  {each.control:7}  {each.passed:6}"
            f"  {each.mean_wait:7.1f} s  {each.longest_wait:10.1f} s"
            for each in worst[:_MOST_LISTED]
        ]
        if len(worst) > _MOST_LISTED:
            lines.append(f"and {len(worst) - _MOST_LISTED} more with shorter mean waits")
        return "\n".join(lines)
