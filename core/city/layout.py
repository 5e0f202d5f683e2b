"""Roads between junctions: where each one stops short of the others, and its lanes."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

from ..arrays import Floats
from ..level import Link
from . import paths
from .centre_line import KERB_RADIUS, centre_line
from .driving import SHORTEST_LANE
from .graph import Chain, Graph, half_width
from .paths import Path, PathPoint

_LEAST_KERB = 1.5  # What is left of the kerb's rounding where a short road needs the room.
_MARCH = 2.0  # Metres between the tries for a setback along a curved road.
_TAPER = 2.0  # Metres of setback for each metre by which a road widens.


@dataclass(frozen=True, eq=False, kw_only=True)
class Lane:
    """One lane from a junction to the next, through any bends between them."""

    index: int
    """Its place in `RoadNetwork.lanes`."""
    waypoints: tuple[int, ...]
    """The ids along its road in driving order, with both junctions."""
    links: tuple[int, ...]
    """The places in `Roads.links` of the links between those waypoints."""
    number: int
    """From 0 beside the median, or the oncoming side, to the highest beside the kerb."""
    width: float
    path: Path = field(repr=False)

    @cached_property
    def length(self) -> float:
        return paths.length_of(self.path)

    @cached_property
    def points(self) -> Floats:
        """(n, 3): the centre line, in driving order."""
        return paths.positions_of(paths.drawn_points(self.path))


class Road:
    """A chain of links that share one cross-section."""

    def __init__(self, graph: Graph, chain: Chain) -> None:
        self.chain = chain
        self.section = graph.roads.links[chain.links[0]]
        self.half_width = half_width(self.section)
        self.centre, self.sharp_bends = centre_line(graph, chain)
        self.length = paths.length_of(self.centre)
        self.trimmed = self.centre
        self.shortfall = 0.0
        """How much longer it must be to hold a car between its junctions."""
        self.arms = (
            Arm(self, chain.waypoints[0], self.section, self.centre),
            Arm(
                self,
                chain.waypoints[-1],
                graph.roads.links[chain.links[-1]],
                paths.backwards(self.centre),
            ),
        )

    def trim(self) -> None:
        """Cut the road back from its junctions, giving up kerb rounding before room for a car."""
        start, end = self.arms
        spare = self.length - start.setback - end.setback
        kerb = min(KERB_RADIUS, max(_LEAST_KERB, (spare - SHORTEST_LANE - 1.0) / 2.0))
        fit = min(1.0, 0.9 * self.length / (start.setback + end.setback + 2.0 * kerb))
        if spare - 2.0 * kerb > 1.0:
            fit = 1.0
        for arm in self.arms:
            arm.setback = (arm.setback + kerb) * fit
        self.trimmed = paths.between(self.centre, start.setback, self.length - end.setback)
        bent = abs(sum(piece.turn for piece in self.trimmed))
        inner = bent * (self.half_width - self.section.lane_width / 2.0)
        self.shortfall = max(0.0, SHORTEST_LANE - (spare - 2.0 * kerb - inner))

    def add_lanes(self, lanes: list[Lane], side: float) -> None:
        """Project the lanes from the centre line. `side` is 1 to drive on the right, else -1."""
        link = self.section
        inside = -self.half_width if link.one_way else link.median / 2.0
        for order in (1,) if link.one_way else (1, -1):
            start, end = self.arms[::order]
            centre = self.trimmed if order == 1 else paths.backwards(self.trimmed)
            start.leaving = end.arriving = tuple(
                Lane(
                    index=len(lanes) + number,
                    waypoints=self.chain.waypoints[::order],
                    links=self.chain.links[::order],
                    number=number,
                    width=link.lane_width,
                    path=paths.offset(centre, side * (inside + (number + 0.5) * link.lane_width)),
                )
                for number in range(link.lanes)
            )
            lanes += start.leaving


@dataclass(eq=False)
class Arm:
    """One end of a road, seen from its junction."""

    road: Road
    waypoint: int
    link: Link
    outward: Path
    setback: float = 0.0
    arriving: tuple[Lane, ...] = ()
    leaving: tuple[Lane, ...] = ()

    @cached_property
    def mouth(self) -> PathPoint:
        """Where the trimmed road begins, facing away from the junction."""
        return paths.point_at(self.outward, self.setback)

    @cached_property
    def bearing(self) -> float:
        return self.bearing_to(self.setback)

    def bearing_to(self, station: float) -> float:
        first = self.outward[0]
        if station < paths.TINY or (station <= first.length and not first.turn):
            return first.heading
        x, y, _, _ = paths.point_at(self.outward, station)
        return math.atan2(y - first.y, x - first.x)


def set_back(arms: list[Arm]) -> None:
    """Find how far along each of a junction's arms its edges have parted from all the others'."""
    reach = 0.0
    straight = min(0.0 if arm.outward[0].turn else arm.outward[0].length for arm in arms)
    pending = list(combinations(arms, 2))
    while pending:
        reach = max(reach + _MARCH, straight)
        crowded = []
        for a, b in pending:
            angle = abs(paths.wrapped(a.bearing_to(reach) - b.bearing_to(reach)))
            needs = _parting(a, b, angle), _parting(b, a, angle)
            if max(needs) > reach and reach < min(a.road.length, b.road.length, 500.0):
                crowded.append((a, b))
                continue
            # A curve that needs less here than at the last try parted somewhere between the two.
            least = reach - _MARCH if reach > straight else 0.0
            a.setback = max(a.setback, needs[0], least)
            b.setback = max(b.setback, needs[1], least)
        pending = crowded


def _parting(arm: Arm, other: Arm, angle: float) -> float:
    own, theirs = arm.road.half_width, other.road.half_width
    if angle < math.pi / 2.0:
        return max(theirs + own * math.cos(angle), 0.0) / max(math.sin(angle), 1e-3)
    corner = (theirs + (max(own, theirs) - theirs) * abs(math.cos(angle))) / math.tan(angle / 2.0)
    return max(corner, _TAPER * abs(own - theirs) * math.cos(angle) ** 2)
