"""Lights and signs, moved from the approaches where they are mapped to their junctions."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..data import Tags
from . import road_tags
from .graph import Edge, Point, Streets, distances, follow, onward

_REACH = 35.0  # Metres from a light or a sign to the junction that it governs.
_CROSSING_REACH = 15.0  # A crossing further off than this has lights for its own sake.
_AHEAD = 0.7  # The cosine of the most that a road turns where it carries on through a junction.
_NOT_FOR_JUNCTIONS = ("blinker", "emergency", "ramp_meter", "continuous_green", "no")


class _Approach(NamedTuple):
    distance: float
    junction: Point
    edge: Edge
    """By which it arrives."""


def place_controls(streets: Streets) -> None:
    points = streets.points
    _place_lights([point for point in points if _is_light(point.tags)], points)
    _place_signs(streets, [x for x in points if x.tags.get("highway") in ("stop", "give_way")])


def _is_light(said: Tags) -> bool:
    if said.get("highway") == "traffic_signals":
        return said.get("traffic_signals") not in _NOT_FOR_JUNCTIONS
    return said.get("crossing") == "traffic_signals" or said.get("crossing:signals") == "yes"


def _is_for_walkers(said: Tags) -> bool:
    kind = said.get("traffic_signals", "")
    return said.get("highway") != "traffic_signals" or "crossing" in kind


def _place_lights(lights: list[Point], points: list[Point]) -> None:
    spare = _light_junctions([x for x in lights if not _is_for_walkers(x.tags)], _REACH)
    near_lit = distances((x for x in points if x.control == "light"), _REACH)
    crossings = [x for x in lights if _is_for_walkers(x.tags) and x not in near_lit]
    spare += _light_junctions(crossings, _CROSSING_REACH)
    # The rest are crossings on the way out of those junctions, or else stand in mid-block, where
    # one light serves for a crossing and its two stop lines.
    taken = set(distances((x for x in points if x.control == "light" or len(x.edges) == 1), _REACH))
    for light in sorted(spare, key=lambda point: "crossing" not in point.tags):
        if light not in taken:
            near = distances([light], _REACH)
            if not any(len(x.edges) > 2 and near[x] < _CROSSING_REACH for x in near):
                light.control, light.is_crossing = "light", True
                taken.update(near)


def _light_junctions(lights: list[Point], reach: float) -> list[Point]:
    """Gives those that govern no junction."""
    spare, governed = [], defaultdict[Point, dict[Point, Edge]](dict)
    for light in lights:
        found = [x for x in _approaches(light) if x.distance <= reach and _has_rivals(x.junction)]
        if len(light.edges) > 2:
            light.control = "light"
        elif found:
            _, junction, edge = min(found, key=lambda x: (_is_slight(x.junction), x.distance))
            governed[junction][light] = edge
        else:
            spare.append(light)
    for junction, approaches in governed.items():
        is_merge = sum(edge.leaves(junction) for edge in junction.edges) == 1
        # A light on a slip road alone does not stop the road that it joins.
        if is_merge and len(set(approaches.values())) == 1:
            spare += approaches
        else:
            junction.control = "light"
    return spare


def _place_signs(streets: Streets, signs: list[Point]) -> None:
    yielding: dict[Point, list[Edge]] = defaultdict(list)
    stopping: dict[Point, list[Edge]] = defaultdict(list)
    for sign in signs:
        is_stop, for_all = sign.tags["highway"] == "stop", sign.tags.get("stop") == "all"
        if len(sign.edges) > 2:
            if is_stop and sign.control == "none":
                sign.control = "minor_stop" if sign.tags.get("stop") == "minor" else "stop"
        elif found := [each for each in _approaches(sign) if _has_rivals(each.junction)]:
            _, junction, edge = min(found, key=lambda each: each.distance)
            yielding[junction].append(edge)
            if is_stop:
                stopping[junction] += junction.edges if for_all else [edge]
        elif is_stop and for_all and len(sign.edges) == 2 and sign.control == "none":
            is_alone = all(len(each.edges) == 2 for each in distances([sign], _REACH))
            sign.control = "stop" if is_alone else "none"
    for junction, edges in stopping.items():
        if junction.control == "none":
            entries = {edge for edge in junction.edges if edge.enters(junction)}
            junction.control = "stop" if entries <= set(edges) else "minor_stop"
    lowered = [
        (junction, edge.other(junction).at - junction.at, min(others) - 1)
        for junction, edges in yielding.items()
        if (
            others := [
                x.link.priority for x in junction.edges if x.enters(junction) and x not in edges
            ]
        )
        and junction.control in ("none", "minor_stop")
        for edge in edges
    ]
    for junction, towards, priority in lowered:
        edge = max(junction.edges, key=lambda x: (towards / x.away(junction)).real)
        _lower(streets, junction, edge, max(priority, 0))


def _lower(streets: Streets, junction: Point, first: Edge, priority: int) -> None:
    """Only for half of the road, since at its other end it may have right of way."""
    if first.link.priority <= priority:
        return
    run = follow(junction, first)
    left = run.length / 2.0
    for point, edge in zip(run.points, run.edges, strict=False):
        near, length = edge, edge.length
        if left < 0.75 * length:
            share = max(left / length, 0.25)
            near = streets.split(edge, share if point is edge.a else 1.0 - share).edges[
                point is edge.b
            ]
        near.link = replace(near.link, priority=min(near.link.priority, priority))
        if (left := left - length) <= 0.25 * length:
            return


def _approaches(sign: Point) -> Iterator[_Approach]:
    """The junctions within reach of the cars that pass it while they face it."""
    word = sign.tags.get("traffic_signals:direction") or sign.tags.get("direction")
    for first in sign.edges if len(sign.edges) < 3 else ():
        is_forward = (first.a is sign) != first.against
        if not first.link.one_way and word == ("backward" if is_forward else "forward"):
            continue
        point, edge, covered = sign, first, 0.0
        while edge.leaves(point) and (covered := covered + edge.length) <= _REACH:
            heading, point = edge.away(point), edge.other(point)
            if len(point.edges) == 2:
                edge = onward(point, edge)
                continue
            if len(point.edges) > 2:
                yield _Approach(covered, point, edge)
            straightness = {x: (x.away(point) / heading).real for x in point.edges}
            edge = max(straightness, key=straightness.__getitem__)
            if straightness[edge] < _AHEAD:
                break


def _has_rivals(junction: Point) -> bool:
    """Where a road only forks, there is nothing to govern."""
    return sum(edge.enters(junction) for edge in junction.edges) > 1


def _is_slight(junction: Point) -> bool:
    """Whether it is only where a service road joins."""
    return sum(not road_tags.is_service(edge.tags) for edge in junction.edges) < 3
