"""Compiling roads into everything that a game, the overlay or the traffic needs."""

from collections.abc import Mapping, Sequence, Set
from functools import cached_property
from operator import attrgetter

from ..diagnostics import Diagnostic, diagnose
from ..fields import plain_fields
from ..level import Link, Roads, Waypoint
from ..malformed import well_formed
from ..precision import stored, stored_number
from .checks import CODES, TURN_POINTS, check_roads
from .driving import side_sign
from .gathering import gather
from .graph import Graph, WaypointType
from .ground import Ground
from .junctions import Junction
from .layout import Lane, Road, lay_roads
from .ramps import taper
from .signals import LightGroup, StopLine, light_groups, stop_line
from .surfaces import RoadSurface, road_surfaces
from .turns import Moves, Turn, build_moves


class RoadNetwork:
    """Compiled roads. Faulty waypoints and links are left out, and each part is made on demand.

    Lanes end at a junction: where three or more roads meet, at a dead end, a sign or a light, and
    where the cross-section changes. Such waypoints are one junction if no car fits between them.
    """

    def __init__(self, roads: Roads) -> None:
        roads, self._malformed = well_formed(roads, Roads)
        self._graph = Graph(roads)
        if len(self._graph.lengths) < len(roads.links) and not _is_stored(roads):
            # A link that the checks pass, being in range once it is rounded, must not go missing.
            rounded = Graph(stored(roads))
            if rounded.lengths.keys() - self._graph.lengths.keys():
                self._graph = rounded
        self.roads = self._graph.roads
        self._side = side_sign(roads)
        self._focus: Set[int] | None = None
        self._all_roads = lay_roads(self._graph)
        self._junctions = gather(self._graph, self._all_roads)
        taper(self._junctions, self._side)
        self._outer_roads = [road for road in self._all_roads if not road.inner]
        lanes: list[Lane] = []
        for road in self._outer_roads:
            road.add_lanes(lanes, self._side)
        self.lanes: tuple[Lane, ...] = tuple(lanes)
        """The lanes of one road in one direction are adjacent, in order of `number`."""

    @cached_property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        if self._malformed:
            return diagnose(self._malformed, CODES)
        judged = self if _is_stored(self.roads) else RoadNetwork(stored(self.roads))
        return check_roads(judged._graph, judged._all_roads, judged._junctions)

    @cached_property
    def types(self) -> Mapping[int, WaypointType]:
        """Each waypoint's derived type, by id."""
        return {each.id: self._graph.type_of(each) for each in self.roads.waypoints}

    @cached_property
    def connections(self) -> Mapping[int, tuple[int, ...]]:
        """The waypoints that a car may drive to from each waypoint, by id."""
        return {each.id: self._graph.connections(each.id) for each in self.roads.waypoints}

    @cached_property
    def link_lengths(self) -> tuple[float, ...]:
        """In plan, in the order of `Roads.links`. A link that was left out has 0."""
        return tuple(self._graph.lengths.get(i, 0.0) for i in range(len(self.roads.links)))

    @cached_property
    def junctions(self) -> Mapping[int, tuple[int, ...]]:
        """The waypoints of each junction, by the one that it goes by, its leader."""
        return {x.id: tuple(each.id for each in x.members) for x in self._junctions}

    @cached_property
    def portals(self) -> tuple[int, ...]:
        """The ids of the roads' ends where cars leave the map and enter it. They have no turns."""
        return tuple(junction.id for junction in self._junctions if junction.portal)

    @cached_property
    def turns(self) -> tuple[Turn, ...]:
        return self._moves.turns

    @cached_property
    def light_groups(self) -> tuple[LightGroup, ...]:
        groups: list[LightGroup] = []
        for junction in self._junctions:
            if junction.lit and not junction.overfull:
                groups += light_groups(junction, len(groups))
        return tuple(groups)

    @cached_property
    def stop_lines(self) -> tuple[StopLine, ...]:
        """One for each road into a stop sign or a light, and each minor road into a major one."""
        groups = {lane: group.index for group in self.light_groups for lane in group.lanes}
        return tuple(
            stop_line(junction.id, arm, control, self._side, groups.get(arm.arriving[0].index))
            for junction in self._junctions
            for arm in junction.arms
            if (control := self._moves.controls.get(arm))
        )

    @cached_property
    def surfaces(self) -> tuple[RoadSurface, ...]:
        bare = [
            road for junction in self._junctions if junction.overfull for road in junction.inner
        ]
        roads = [x for road in self._outer_roads + bare for x in road_surfaces(road, self.roads)]
        grounds = (ground.surface for ground in self._moves.grounds.values())
        return (*roads, *(each for each in grounds if len(each.sides)))

    @cached_property
    def _moves(self) -> Moves:
        points = TURN_POINTS.nearest(self.roads.turn_points)
        return build_moves(self._junctions, self._side, points, self._focus)


# These are for the rest of the core. They are no methods, because those would be public.


def focused(network: RoadNetwork, leaders: Set[int]) -> RoadNetwork:
    """Give turns, stop lines and ground to those junctions alone. Call it before any is read."""
    network._focus = leaders
    return network


def junctions_of(network: RoadNetwork) -> Sequence[Junction]:
    return network._junctions


def outer_roads(network: RoadNetwork) -> Sequence[Road]:
    """The roads between junctions, which have lanes."""
    return network._outer_roads


def ground_at(network: RoadNetwork, leader: int) -> Ground:
    return network._moves.grounds[leader]


def _is_stored(roads: Roads) -> bool:
    """Whether rounding would change nothing, which is so for the roads of a Blender scene."""
    numbers = {x for each in roads.waypoints for x in each.position}
    for kind, parts in ((Roads, (roads,)), (Waypoint, roads.waypoints), (Link, roads.links)):
        for field in plain_fields(kind):
            if field.type is float:
                numbers.update(map(attrgetter(field.name), parts))
    return all(stored_number(float(each)) == each for each in numbers if each is not None)


def compile_roads(roads: Roads) -> RoadNetwork:
    """Lay out the roads. A fault in them never raises: see the result's `diagnostics`."""
    return RoadNetwork(roads)
