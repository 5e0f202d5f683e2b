"""Roads between junctions: where each one stops short of the others, and its lanes."""

import cmath
import math
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, pairwise

from ..arrays import Floats
from ..level import Link
from . import paths
from .centre_line import KERB_RADIUS, centre_line
from .driving import SHORTEST_LANE
from .graph import Chain, Graph, half_width
from .paths import Path, PathPoint

_LEAST_KERB = 1.5  # What is left of the kerb's rounding where a short road needs the room.
_MARCH = 2.0  # Metres between the tries for a setback along a curved road.
_DOUBLING_BACK = math.radians(150.0)
TAPER = 2.0
"""Metres of setback for each metre by which a road widens."""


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
        self.room = self.length
        """The length of its shortest lane."""
        self.inner = False
        """Whether it lies inside a junction, and so has no lanes."""
        self.beyond = 0.0
        """How far it runs on past a portal."""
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
        spare = self.length - start.parted - end.parted
        kerb = min(KERB_RADIUS, max(_LEAST_KERB, (spare - SHORTEST_LANE - 1.0) / 2.0))
        fit = min(1.0, 0.9 * self.length / (start.parted + end.parted + 2.0 * kerb))
        if spare - 2.0 * kerb > 1.0:
            fit = 1.0
        for arm in self.arms:
            arm.move_mouth((arm.parted + kerb) * fit + arm.taper)
        self.trimmed = paths.between(self.centre, start.setback, self.length - end.setback)
        bent = abs(paths.turn_of(self.trimmed))
        inside = bent * (self.half_width - self.section.lane_width / 2.0)
        self.room = spare - 2.0 * kerb - inside - start.taper - end.taper
        self.shortfall = max(0.0, SHORTEST_LANE - self.room)

    def go_inside(self) -> None:
        self.inner, self.trimmed, self.shortfall = True, self.centre, 0.0
        for arm in self.arms:
            arm.move_mouth(min(self.length, KERB_RADIUS))

    def run_on(self, arm: "Arm", metres: float) -> None:
        """Lengthen it in a straight line past that end."""
        first = arm.outward[0]
        level = paths.Piece(*paths.ahead(first[:4], -metres), metres, 0.0, 0.0, first.link)
        arm.outward = (level, *arm.outward)
        arm.far.outward = paths.backwards(arm.outward)
        self.centre = self.arms[0].outward
        self.length += metres
        self.beyond += metres

    def lane_offset(self, number: int, side: float) -> float:
        """To the right of the centre line. `side` is 1 to drive on the right, else -1."""
        link = self.section
        inside = -self.half_width if link.one_way else link.median / 2.0
        return side * (inside + (number + 0.5) * link.lane_width)

    def add_lanes(self, lanes: list[Lane], side: float) -> None:
        link = self.section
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
                    path=paths.offset(centre, self.lane_offset(number, side)),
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
    parted: float = 0.0
    """How far along it its edges have left those of the other roads."""
    taper: float = 0.0
    """How much more of it a ramp's junction takes."""
    setback: float = 0.0
    """How far along it its mouth is."""
    arriving: tuple[Lane, ...] = ()
    leaving: tuple[Lane, ...] = ()

    @property
    def far(self) -> "Arm":
        return self.road.arms[self is self.road.arms[0]]

    @property
    def inbound(self) -> bool:
        return not self.link.one_way or self is self.road.arms[1]

    @property
    def outbound(self) -> bool:
        return not self.link.one_way or self is self.road.arms[0]

    def move_mouth(self, setback: float) -> None:
        if self.setback:
            self.__dict__.pop("mouth", None)
            self.__dict__.pop("bearing", None)
        self.setback = setback

    @property
    def bend(self) -> float:
        """Radians that it turns between the waypoint and its mouth."""
        return paths.wrapped(self.mouth[3] - self.outward[0].heading)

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


def lay_roads(graph: Graph) -> list[Road]:
    """Every road. One ends at a bend that is too tight to round, which a junction then takes."""
    roads, pending = [], list(graph.chains())[::-1]
    while pending:
        road = Road(graph, chain := pending.pop())
        places = {id_: i for i, id_ in enumerate(chain.waypoints)} if road.sharp_bends else {}
        cuts = sorted(places[x] for x in road.sharp_bends if _is_corner(graph, chain, places[x]))
        if not cuts:
            roads.append(road)
            continue
        ranges = pairwise([0, *cuts, len(chain.links)])
        pending += [Chain(chain.waypoints[a : b + 1], chain.links[a:b]) for a, b in ranges][::-1]
    return roads


def _is_corner(graph: Graph, chain: Chain, i: int) -> bool:
    """Whether a bend could be meant: it does not double back, or it is beside a junction."""
    if not 0 < i < len(chain.links):
        return False
    a, b, c = (complex(*graph.waypoints[x].position[:2]) for x in chain.waypoints[i - 1 : i + 2])
    ends = (
        complex(*graph.waypoints[chain.waypoints[k]].position[:2])
        for k in (0, -1)
        if len(graph.links_at[chain.waypoints[k]]) > 2
    )
    reach = 4.0 * half_width(graph.roads.links[chain.links[0]]) + KERB_RADIUS
    return abs(cmath.phase((c - b) / (b - a))) < _DOUBLING_BACK or any(
        abs(x - b) < reach for x in ends
    )


def set_back(arms: list[Arm]) -> None:
    """Find how far along each of a junction's arms its edges have parted from all the others'."""
    reach = 0.0
    for arm in arms:
        arm.parted = 0.0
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
            a.parted = max(a.parted, needs[0], least)
            b.parted = max(b.parted, needs[1], least)
        pending = crowded


def corner_setback(arm: Arm, arms: list[Arm]) -> float:
    """What an arm needs for the corners that it makes with the roads across its waypoint."""
    angles = [(x, abs(paths.wrapped(arm.outward[0].heading - x.outward[0].heading))) for x in arms]
    return max(
        (_parting(arm, x, angle) for x, angle in angles if angle >= math.pi / 2.0), default=0.0
    )


def _parting(arm: Arm, other: Arm, angle: float) -> float:
    own, theirs = arm.road.half_width, other.road.half_width
    if angle < math.pi / 2.0:
        return max(theirs + own * math.cos(angle), 0.0) / max(math.sin(angle), 1e-3)
    corner = (theirs + (max(own, theirs) - theirs) * abs(math.cos(angle))) / math.tan(angle / 2.0)
    return max(corner, TAPER * abs(own - theirs) * math.cos(angle) ** 2)
