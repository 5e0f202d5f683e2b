"""A junction: a waypoint where lanes end, or several that no car can wait between."""

from ..level import Waypoint
from ..limits import MOST_ARMS, MOST_INNER_ROADS
from . import paths
from .layout import Arm, Road
from .strips import Line, Strips


class Junction:
    """One waypoint or several, with the short roads between them."""

    def __init__(self, waypoint: Waypoint, arms: list[Arm]) -> None:
        self.members = [waypoint]
        """The leader is first."""
        self.arms_at = {waypoint.id: arms}
        """By member, with the ends of the inner roads."""
        self.arms = arms
        """The ends of the roads that have lanes."""
        self.inner: list[Road] = []
        self.portal = False
        self.flowing = False
        """Whether it is a meeting of ramps, which cars take at speed."""

    @property
    def id(self) -> int:
        return self.members[0].id

    @property
    def lit(self) -> bool:
        return self.members[0].control == "light" and not self.portal

    @property
    def single(self) -> bool:
        return len(self.members) == 1 and not self.inner

    @property
    def overfull(self) -> bool:
        """Whether it is too large to find the ways through."""
        return len(self.arms) > MOST_ARMS or len(self.inner) > MOST_INNER_ROADS

    def paved(self) -> list[tuple[paths.Path, float]]:
        """The centre line and the half width of each stretch of road inside it."""
        inside = [(paths.between(x.outward, 0.0, x.setback), x.road.half_width) for x in self.arms]
        return inside + [(road.centre, road.half_width) for road in self.inner]

    def strips(self) -> Strips:
        return Strips((Line(path), half) for path, half in self.paved())
