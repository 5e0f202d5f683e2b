"""Which side of the road a town's traffic keeps to. Most files do not say."""

import cmath
import re
from collections import Counter

from ....level import Origin, Side
from ..data import MapData
from . import road_tags
from .graph import Edge, Streets
from .nearness import near_pairs

# Evidence is counted in metres of dual carriageway, and is positive for the right.
_ROUNDABOUT = 150.0
_FORK = 30.0
_PLACE = 140.0
_MEDIAN = 25.0  # Metres between the two sides of a dual carriageway, at most.
_OPPOSED = -0.95

_KEEP_LEFT = (
    "ag ai au bb bd bm bn bs bt bw cy dm fj fk gb gd gg gy hk id ie im in je jm jp ke ki kn ky lc "
    "lk ls mo ms mt mu mv mw my mz na np nr nz pg pk sb sc sg sr sz tc th tl to tt tv tz ug uk vc "
    "vg vi ws za zm zw"
)
_COUNTRY = re.compile(r"([a-z]{2})(?:[-:].*)?", re.ASCII | re.IGNORECASE)
_COUNTRY_KEYS = ("addr:country", "maxspeed", "maxspeed:type", "source:maxspeed", "zone:traffic")
# South, west, north and east of boxes that hold only countries that keep left.
_LEFT_PLACES = (
    (49.8, -11.0, 61.0, 0.0),  # Britain and Ireland.
    (50.6, 0.0, 54.0, 1.45),
    (51.2, 1.0, 53.0, 1.8),
    (24.0, 126.0, 34.0, 142.0),  # Japan.
    (34.0, 130.8, 41.0, 143.0),
    (41.0, 139.3, 45.6, 146.0),
    (-48.0, 112.0, 0.0, 155.0),  # Australia, and the islands north of it.
    (-48.0, 166.0, -34.0, 179.0),  # New Zealand.
    (-11.0, 95.0, 7.5, 119.0),  # Indonesia, Malaysia and Singapore.
    (7.5, 99.2, 17.4, 102.3),  # Thailand.
    (5.0, 66.5, 28.0, 92.2),  # South Asia.
    (28.0, 70.5, 34.0, 78.4),
    (22.15, 113.8, 22.48, 114.4),  # Hong Kong.
    (-35.0, 11.5, -18.1, 41.0),  # Southern and eastern Africa.
    (-18.1, 31.0, 3.4, 41.0),
)


def driving_side(data: MapData, streets: Streets, origin: Origin) -> tuple[Side, str]:
    """The side, and the end of a sentence that says how it is known."""
    tagged = Counter(edge.tags.get("driving_side") for edge in streets.edges)
    # On only a few ways the tag marks an exception.
    words = [word for word, count in tagged.items() if 2 * count >= len(streets.edges)]
    words += [relation.tags.get("driving_side") for relation in data.relations.values()]
    if ("left" in words) != ("right" in words):
        return "left" if "left" in words else "right", "as the map's tags say"
    shown = _roundabouts(streets) + _carriageways(streets) + _slip_roads(streets)
    usual = -_PLACE if _keeps_left(data, origin) else _PLACE
    side: Side = "right" if shown + usual >= 0.0 else "left"
    if shown * (shown + usual) > 0.0:
        return side, "as its roundabouts, dual carriageways or slip roads run"
    return side, "going by where it lies"


def _keeps_left(data: MapData, origin: Origin) -> bool:
    said = (way.tags[key] for way in data.ways.values() for key in _COUNTRY_KEYS if key in way.tags)
    countries = Counter(match[1].lower() for x in said if (match := _COUNTRY.fullmatch(x)))
    del countries["no"]  # It is as often a word as it is Norway.
    if countries:
        return countries.most_common(1)[0][0] in _KEEP_LEFT.split()
    north, east = origin.latitude or 0.0, origin.longitude or 0.0
    return any(s <= north <= n and w <= east <= e for s, w, n, e in _LEFT_PLACES)


def _roundabouts(streets: Streets) -> float:
    """Traffic that keeps right goes round anticlockwise."""
    turned = 0.0
    for point in streets.points:
        ring = [x for x in point.edges if x.link.one_way and road_tags.is_roundabout(x.tags)]
        if len(ring) == 2 and ring[0].leaves(point) != ring[1].leaves(point):
            before, after = ring[:: -1 if ring[0].leaves(point) else 1]
            turned += cmath.phase(after.heading / before.heading) / cmath.tau
        if point.tags.get("highway") == "mini_roundabout":
            turned += {"clockwise": -1, "anticlockwise": 1}.get(point.tags.get("direction", ""), 0)
    return _ROUNDABOUT * turned


def _carriageways(streets: Streets) -> float:
    """It has the other side of its own street on its left."""
    one_ways = [x for x in streets.edges if x.link.one_way and not road_tags.is_service(x.tags)]
    nearest: dict[Edge, tuple[float, float]] = {}
    for first, second, _, gap in near_pairs(one_ways, _MEDIAN):
        if (first.heading / second.heading).real < _OPPOSED and _are_one_street(first, second):
            for edge, other in ((first, second), (second, first)):
                left = ((other.at(0.5) - edge.a.at) / edge.heading).imag > 0.0
                nearest[edge] = min(
                    nearest.get(edge, (gap + 1.0, 0.0)), (gap, 1.0 if left else -1.0)
                )
    return sum(edge.length * vote for edge, (_, vote) in nearest.items()) / 2.0


def _are_one_street(first: Edge, second: Edge) -> bool:
    alike = first.link.name == second.link.name and first.tags["highway"] == second.tags["highway"]
    return alike and first.way != second.way and not road_tags.is_roundabout(first.tags)


def _slip_roads(streets: Streets) -> float:
    """It leaves and joins a motorway on the right."""
    votes = 0.0
    for point in streets.points:
        main = [x for x in point.edges if x.tags["highway"] == "motorway"]
        slips = [x for x in point.edges if x.tags["highway"] == "motorway_link"]
        if len(main) == 2 and len(slips) == 1:
            beside = main[main[0].leaves(point) != slips[0].leaves(point)]
            left = (slips[0].away(point) / beside.away(point)).imag > 0.0
            votes += -1.0 if left == slips[0].leaves(point) else 1.0
    return _FORK * votes
