"""The streets in OpenStreetMap data, as roads."""

from itertools import pairwise

import numpy as np

from ...level import Origin, Roads
from .. import globe
from . import street_tags, tags
from .data import MapData
from .street_graph import Edge, Point, Streets, between, follow
from .thinning import thin


def town_in(data: MapData) -> tuple[Roads, Origin]:
    ways = {i: x for i, x in data.ways.items() if street_tags.is_street(x.tags)}
    ways = {i: x for i, x in ways.items() if not street_tags.is_yard(x.tags)}
    ids = np.unique(np.concatenate([way.nodes for way in ways.values()]))
    places = data.places(ids)
    known = ~np.isnan(places[:, 0])
    origin = globe.middle_of(*places[known].T)
    flat = globe.to_metres(places[known, 0], places[known, 1], origin) @ [1.0, 1j]
    points = {
        id_: Point(at, id_, data.node_tags.get(id_, {}))
        for id_, at in zip(ids[known].tolist(), flat.tolist(), strict=True)
    }
    streets = Streets()
    for id_, way in ways.items():
        link, against = (
            street_tags.link_of(id_, way.tags, None),
            street_tags.direction(way.tags) < 0,
        )
        for a, b in pairwise(map(points.get, way.nodes[:: -1 if against else 1].tolist())):
            if a and b and a.at != b.at and not between(a, b):
                streets.add(Edge(a, b, link, id_, tags.layer(way.tags), against))
    for point in streets.points:
        point.portal = len(point.edges) == 1
        point.z = 6.0 * min((edge.layer for edge in point.edges), key=abs)
        word = point.tags.get("highway")
        if word in ("traffic_signals", "stop"):
            ends = [follow(point, edge).points[-1] for edge in point.edges]
            near = [x for x in [point, *ends] if len(x.edges) > 2 and abs(x.at - point.at) < 30.0]
            governed = min(near, key=lambda x: abs(x.at - point.at), default=point)
            governed.control = "minor_stop" if word == "stop" else "light"
    thin(streets)
    return streets.roads("right"), origin
