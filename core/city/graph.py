"""Which waypoints and links can be used, and how they chain into roads between junctions."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from ..level import Link, Roads, RoadType, Waypoint
from ..limits import FARTHEST, MOST_ARMS
from ..out_of_range import POSITION_NEED, need_of

SHORTEST_LINK = 1e-3
ROAD_TYPES: tuple[RoadType, ...] = get_args(RoadType)
"""From minor to major."""

WaypointType = Literal["road", "one_way", "intersection", "stop_sign", "traffic_light"]
LinkFault = Literal["dangling_link", "self_link", "bad_value", "duplicate_link", "zero_length_link"]


def waypoint_need(waypoint: Waypoint) -> str | None:
    """What a waypoint with a value out of range must be given."""
    x, y, z = waypoint.position
    if not (abs(x) <= FARTHEST and abs(y) <= FARTHEST and abs(z) <= FARTHEST):
        return POSITION_NEED
    return need_of(waypoint)


def half_width(link: Link) -> float:
    """From the middle of the road to its edge."""
    width = link.lanes * link.lane_width
    return width / 2.0 if link.one_way else width + link.median / 2.0


def other_end(link: Link, waypoint: int) -> int:
    return link.target if link.source == waypoint else link.source


@dataclass(frozen=True, slots=True)
class Chain:
    """The waypoints from one junction to the next, with the flow if the road is one-way."""

    waypoints: tuple[int, ...]
    links: tuple[int, ...]


class Graph:
    """The sound part of the roads. Links go by their place in `Roads.links`."""

    def __init__(self, roads: Roads) -> None:
        self.roads = roads
        self.waypoints: dict[int, Waypoint] = {}
        for waypoint in roads.waypoints:
            if waypoint_need(waypoint) is None:
                self.waypoints.setdefault(waypoint.id, waypoint)
        self.links_at: dict[int, list[int]] = {id_: [] for id_ in self.waypoints}
        self.lengths: dict[int, float] = {}
        self.faults: dict[int, LinkFault] = {}
        self._sort_links()
        self.portals = tuple(
            id_
            for id_, each in self.waypoints.items()
            if each.portal and len(self.links_at[id_]) == 1
        )

    def _sort_links(self) -> None:
        known = {waypoint.id for waypoint in self.roads.waypoints}
        joined = set()
        for i, link in enumerate(self.roads.links):
            a, b = link.source, link.target
            if a not in known or b not in known:
                self.faults[i] = "dangling_link"
            elif a == b:
                self.faults[i] = "self_link"
            elif need_of(link):
                self.faults[i] = "bad_value"
            elif (a, b) in joined or (b, a) in joined:
                self.faults[i] = "duplicate_link"
            elif a in self.waypoints and b in self.waypoints:
                length = math.dist(self.waypoints[a].position[:2], self.waypoints[b].position[:2])
                if length < SHORTEST_LINK:
                    self.faults[i] = "zero_length_link"
                    continue
                joined.add((a, b))
                self.lengths[i] = length
                self.links_at[a].append(i)
                self.links_at[b].append(i)

    def connections(self, waypoint: int) -> tuple[int, ...]:
        """The waypoints that a car may drive to from this one."""
        links = [self.roads.links[i] for i in self.links_at.get(waypoint, ())]
        return tuple(
            other_end(link, waypoint)
            for link in links
            if link.source == waypoint or not link.one_way
        )

    def gradient(self, link: int) -> float:
        """Its rise or fall for each metre in plan."""
        ends = self.roads.links[link].source, self.roads.links[link].target
        a, b = (self.waypoints[each].position[2] for each in ends)
        return abs(b - a) / self.lengths[link]

    def is_overfull(self, waypoint: int) -> bool:
        """Whether too many roads meet here to lay out a junction."""
        return len(self.links_at[waypoint]) > MOST_ARMS

    def type_of(self, waypoint: Waypoint) -> WaypointType:
        links = self.links_at.get(waypoint.id, [])
        if waypoint.control != "none":
            return "traffic_light" if waypoint.control == "light" else "stop_sign"
        if len(links) > 2:
            return "intersection"
        return "one_way" if links and all(self.roads.links[i].one_way for i in links) else "road"

    def _runs_through(self, waypoint: int) -> bool:
        """Whether the same lanes simply carry on, so that there is no junction here."""
        if len(self.links_at[waypoint]) != 2 or self.waypoints[waypoint].control != "none":
            return False
        a, b = (self.roads.links[i] for i in self.links_at[waypoint])
        if (a.lanes, a.lane_width, a.one_way) != (b.lanes, b.lane_width, b.one_way):
            return False
        return (
            (a.source == waypoint) != (b.source == waypoint) if a.one_way else a.median == b.median
        )

    def chains(self) -> Iterator[Chain]:
        """Every road. A ring with no junction starts and ends at its first waypoint."""
        through = {id_ for id_ in self.waypoints if self._runs_through(id_)}
        used: set[int] = set()
        for start in sorted(self.waypoints, key=through.__contains__):
            for first in self.links_at[start]:
                if first in used:
                    continue
                ids, links = [start, other_end(self.roads.links[first], start)], [first]
                while ids[-1] in through and ids[-1] != start:
                    a, b = self.links_at[ids[-1]]
                    links.append(b if a == links[-1] else a)
                    ids.append(other_end(self.roads.links[links[-1]], ids[-1]))
                used.update(links)
                link = self.roads.links[first]
                order = -1 if link.one_way and link.source != start else 1
                yield Chain(tuple(ids[::order]), tuple(links[::order]))


def joined_up(
    onward: Mapping[int, Sequence[int]], ends: Sequence[int], starts: Sequence[int]
) -> dict[int, list[int]]:
    """With a way from each of `ends` to each of `starts`, through one more vertex."""
    ways = {vertex: list(targets) for vertex, targets in onward.items()}
    beyond = min([*ways, *starts, 0]) - 1
    ways[beyond] = list(starts)
    for vertex in ends:
        ways.setdefault(vertex, []).append(beyond)
    return {vertex: [] for targets in ways.values() for vertex in targets} | ways


def strong_components(onward: Mapping[int, Sequence[int]]) -> dict[int, int]:
    """A label for each vertex, shared by those that can all reach each other (Kosaraju)."""
    finished: list[int] = []
    seen: set[int] = set()
    backward: dict[int, list[int]] = {vertex: [] for vertex in onward}
    for root in onward:
        stack = [] if root in seen else [(root, iter(onward[root]))]
        seen.add(root)
        while stack:
            vertex, targets = stack[-1]
            for target in targets:
                backward[target].append(vertex)
                if target not in seen:
                    seen.add(target)
                    stack.append((target, iter(onward[target])))
                    break
            else:
                finished.append(stack.pop()[0])
    labels: dict[int, int] = {}
    for root in reversed(finished):
        pending = [root]
        while pending:
            if (vertex := pending.pop()) not in labels:
                labels[vertex] = root
                pending += backward[vertex]
    return labels
