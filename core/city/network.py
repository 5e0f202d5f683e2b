"""Compiling roads into everything that a game, the overlay or the traffic needs."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from operator import attrgetter

from ..diagnostics import Diagnostic, diagnose
from ..fields import plain_fields
from ..level import Link, Roads, Waypoint
from ..malformed import well_formed
from ..precision import stored, stored_number
from .checks import CODES, TURN_POINTS, check_roads
from .graph import Graph, WaypointType
from .layout import Arm, Lane, Road, set_back
from .signals import LightGroup, StopLine, light_groups, stop_line
from .surfaces import Fan, Kerb, RoadSurface, road_surfaces
from .turns import Turn, build_turns


class RoadNetwork:
    """Compiled roads. Faulty waypoints and links are left out, and each part is made on demand.

    A junction is any waypoint where lanes end: where three or more roads meet, at a dead end, a
    sign or a light, and where the cross-section changes. Lanes run unbroken through the rest.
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
        self._side = -1.0 if roads.side == "left" else 1.0
        self._stretches = [Road(self._graph, chain) for chain in self._graph.chains()]
        self._arms: dict[int, list[Arm]] = {}
        for road in self._stretches:
            for arm in road.arms:
                if not self._graph.is_overfull(arm.waypoint):
                    self._arms.setdefault(arm.waypoint, []).append(arm)
        for arms in self._arms.values():
            set_back(arms)
        lanes: list[Lane] = []
        for road in self._stretches:
            road.trim()
            road.add_lanes(lanes, self._side)
        self.lanes: tuple[Lane, ...] = tuple(lanes)
        """The lanes of one road in one direction are adjacent, in order of `number`."""

    @cached_property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        if self._malformed:
            return diagnose(self._malformed, CODES)
        judged = self if _is_stored(self.roads) else RoadNetwork(stored(self.roads))
        return check_roads(judged._graph, judged._stretches)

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
        return {id_: (id_,) for id_ in self._arms}

    @property
    def portals(self) -> tuple[int, ...]:
        """The ids of the roads' ends where cars leave the map and enter it. They have no turns."""
        return self._graph.portals

    @cached_property
    def turns(self) -> tuple[Turn, ...]:
        points = TURN_POINTS.nearest(self.roads.turn_points)
        return build_turns(self._arms, self._fans, self.portals, self._side, points)

    @cached_property
    def light_groups(self) -> tuple[LightGroup, ...]:
        groups: list[LightGroup] = []
        for id_, arms in self._arms.items():
            if (
                waypoint := self._graph.waypoints[id_]
            ).control == "light" and id_ not in self.portals:
                groups += light_groups(waypoint, arms, len(groups))
        return tuple(groups)

    @cached_property
    def stop_lines(self) -> tuple[StopLine, ...]:
        """One for each road into a stop sign or a light, and each minor road into a major one."""
        groups = {lane: group.index for group in self.light_groups for lane in group.lanes}
        minor = {turn.from_lane for turn in self.turns if turn.minor}
        lines = []
        for id_, arms in self._arms.items():
            control = self._graph.waypoints[id_].control
            for arm in (arm for arm in arms if arm.arriving and id_ not in self.portals):
                lane = arm.arriving[0].index
                if control in ("stop", "light"):
                    lines.append(stop_line(arm, control, self._side, groups.get(lane)))
                elif lane in minor:
                    lines.append(
                        stop_line(arm, "yield" if control == "none" else "stop", self._side, None)
                    )
        return tuple(lines)

    @cached_property
    def surfaces(self) -> tuple[RoadSurface, ...]:
        roads = [each for road in self._stretches for each in road_surfaces(road, self.roads)]
        return (*roads, *(fan.surface for fan in self._fans.values()))

    @cached_property
    def _fans(self) -> Mapping[int, Fan]:
        waypoints = self._graph.waypoints
        return {id_: Fan(waypoints[id_].position, arms) for id_, arms in self._arms.items()}


def fan_at(network: RoadNetwork, waypoint: int) -> Fan:
    """The ground of the junction with that id."""
    return network._fans[waypoint]


def kerbs_of(network: RoadNetwork) -> Iterator[Kerb]:
    """The edges of every junction's ground, but for the mouths of its roads."""
    return (kerb for fan in network._fans.values() for kerb in fan.kerbs)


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
