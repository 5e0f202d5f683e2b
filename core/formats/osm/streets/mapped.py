"""The map's ways as a graph, cut off where the file's area ends."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ....arrays import Floats
from ....errors import TrackwrightError
from ....level import Origin
from ... import globe
from ...limits import limit, limit_nodes
from .. import tags
from ..data import LARGEST_ID, MapData, Way
from . import road_tags
from .area import Area
from .graph import Edge, Point, Streets, between

_MOST_KILOMETRES = 20_000
_SAME_PLACE = 0.2  # Metres.
_CLIPPED = "Where the file lacks their nodes, streets are cut short: {}."


def mapped_streets(
    data: MapData, ways: Mapping[int, Way], width: float | None, origin: Origin | None
) -> tuple[Streets, Origin]:
    """Without an `origin`, it is their middle. `width` is as for `link_of`."""
    ids = np.unique(np.concatenate([way.nodes for way in ways.values()]))
    limit_nodes(len(ids))
    places = data.places(ids)
    known = ~np.isnan(places[:, 0])
    if not known.any():
        raise TrackwrightError(
            f"it lacks the nodes of way {next(iter(ways))}; download the ways with their nodes"
        )
    ids, places = ids[known], places[known]
    area = Area(data, places)
    streets = _joined(data, ways, dict(zip(ids.tolist(), area.flat(places), strict=True)), width)
    area.clip(streets)
    if points := streets.points:
        places = area.degrees([point.at for point in points])
    origin = origin or globe.middle_of(*places.T)
    for point, at in zip(points, _in_metres(places, origin), strict=False):
        point.at = at
    limit(round(sum(x.length for x in streets.edges) / 1e3), _MOST_KILOMETRES, "km of street")
    _weld(streets)
    for point in streets.points:
        _part_decks(streets, point)
    _align_reversible(streets)
    for point in streets.points:
        _block(streets, point)
    return streets, origin


def _in_metres(places: Floats, origin: Origin) -> list[complex]:
    return [complex(x, y) for x, y in globe.to_metres(places[:, 0], places[:, 1], origin).tolist()]


def _joined(
    data: MapData, ways: Mapping[int, Way], places: Mapping[int, complex], width: float | None
) -> Streets:
    shared: dict[Hashable, Point] = {}  # Nodes that the file gives no id meet by their places.
    points = {
        id_: shared.setdefault(
            at if id_ > LARGEST_ID else id_, Point(at, data.node_tags.get(id_, {}))
        )
        for id_, at in places.items()
    }
    streets = Streets()
    for id_, (nodes, said) in ways.items():
        link, against = road_tags.link_of(id_, said, width), road_tags.direction(said) < 0
        layer = tags.layer(said)
        for a, b in pairwise(map(points.get, nodes[:: -1 if against else 1].tolist())):
            if a and b and a is not b:
                _lay(streets, Edge(a, b, link, id_, said, layer, against))
            elif (end := a or b) and a is not b:
                end.outer = True
                streets.told[_CLIPPED].append(id_)
    return streets


def _lay(streets: Streets, edge: Edge) -> None:
    """Of ways that are drawn on one another, the greater stays, and carries the traffic of both."""
    if twin := between(edge.a, edge.b):
        streets.remove(twin)
        one_way = edge.link.one_way and twin.link.one_way and edge.a is twin.a
        edge = max(twin, edge, key=lambda each: each.link.priority)
        edge.link = replace(edge.link, one_way=one_way)
    streets.add(edge)


def _weld(streets: Streets) -> None:
    """Makes one point of nodes that repeat each other."""
    for point in streets.points:
        while twins := [x.other(point) for x in point.edges if x.length < _SAME_PLACE]:
            streets.merge(twins[0], point)
    first: dict[Hashable, Point] = {}
    for point in sorted(streets.points, key=lambda point: len(point.edges) == 1):
        if point.edges:
            key = round(point.at.real, 1), round(point.at.imag, 1), _deck(point.edges[0])
            if (twin := first.setdefault(key, point)) is not point and len(point.edges) == 1:
                streets.merge(point, twin)


def _deck(edge: Edge) -> Hashable:
    return edge.layer, edge.link.span


def _part_decks(streets: Streets, point: Point) -> None:
    """A bridge or a tunnel does not meet a road on another layer that runs through its node."""
    if len(point.edges) < 4:
        return
    decks = defaultdict(list)
    for edge in point.edges:
        decks[_deck(edge)].append(edge)
    for edges in decks.values():
        runs_through = len({edge.way for edge in edges}) < len(edges)
        if runs_through and edges[0].link.span != "ground" and len(point.edges) - len(edges) > 1:
            apart = Point(point.at, outer=point.outer)
            for edge in edges:
                streets.move_end(edge, point, apart)


def _align_reversible(streets: Streets) -> None:
    """Ways that change direction by the hour are drawn either way, but all run alike."""
    left = {edge: None for edge in streets.edges if edge.tags.get("oneway") == "reversible"}
    for first in sorted(left, key=lambda edge: (-edge.link.priority, -edge.length)):
        pending = [first] if first in left else []
        left.pop(first, None)
        while pending:
            edge = pending.pop()
            for point, other in [(x, other) for x in (edge.a, edge.b) for other in x.edges]:
                if other in left:
                    del left[other]
                    goes_on = (
                        len(point.edges) == 2 or (other.away(point) / edge.away(point)).real < 0
                    )
                    if goes_on == ((other.a is point) == (edge.a is point)):
                        other.a, other.b, other.against = other.b, other.a, not other.against
                    pending.append(other)


def _block(streets: Streets, point: Point) -> None:
    """Bollards make two dead ends, each with room to turn."""
    if len(point.edges) == 2 and road_tags.blocks(point.tags):
        streets.tell("Bollards and shut gates make dead ends of {}.", point.edges)
        for edge in list(point.edges):
            streets.move_end(edge, point, end := Point(point.at, point.tags))
            streets.shorten(end, edge.half + 1.0)
