"""What a street's tags say."""

import re
from typing import NamedTuple

from ....level import Link, RoadSpan, RoadType
from .. import tags
from ..data import Tags

NARROWEST_LANE = 2.6
"""Metres. In less, the corners of passing cars touch in a bend."""

_WIDEST_LANE = 6.0  # A way that is far wider than its lanes has cars parked on it.
_MOST_LANES = 8
_PAVEMENT = 2.0
_MPH = 1.609344


class _Class(NamedTuple):
    priority: int
    speed: float
    """In km/h."""
    lane_width: float
    one_way_lanes: int = 1
    has_pavement: bool = True
    type: RoadType = "street"


# A slip road ranks just below its road, with room between for a give-way sign.
_CLASSES = {
    "motorway": _Class(80, 110, 3.65, 2, False, "highway"),
    "motorway_link": _Class(45, 60, 3.65, 1, False, "highway"),
    "trunk": _Class(70, 80, 3.5, 2, False),
    "trunk_link": _Class(44, 50, 3.5, 1, False),
    "primary": _Class(60, 50, 3.25, 2),
    "primary_link": _Class(43, 40, 3.25, 1, False),
    "secondary": _Class(50, 50, 3.25),
    "secondary_link": _Class(35, 40, 3.25, 1, False),
    "tertiary": _Class(40, 50, 3.25),
    "tertiary_link": _Class(25, 40, 3.25, 1, False),
    "unclassified": _Class(30, 40, 3.0),
    "road": _Class(30, 40, 3.0),
    "residential": _Class(30, 30, 3.0),
    "living_street": _Class(20, 15, 2.75, 1, False),
    "service": _Class(10, 20, 2.75, 1, False),
    "track": _Class(5, 20, 2.75, 1, False, "dirt"),
}
_RING = 90  # The priority of a roundabout.

_CLOSED = {"no", "private", "agricultural", "forestry", "emergency", "military", "permit"}
_CLOSED |= {"psv", "bus", "taxi", "official"}
_FOR_CARS = ("motorcar", "motor_vehicle", "vehicle", "access")  # The first that is there decides.
_YARDS = {"driveway", "parking_aisle", "drive-through", "emergency_access", "parking", "slipway"}
_BARRIERS = {"bollard", "block", "bus_trap", "sump_buster", "jersey_barrier", "cycle_barrier"}
_BARRIERS |= {"planter", "fence", "wall", "chain", "log", "debris", "stile", "kissing_gate"}
_SPEED = re.compile(r"\s*(\d{1,3}(?:\.\d{1,9})?)\s*(mph|km/h|kmh|kph|)\s*", re.ASCII)
_ZONE = re.compile(r"([a-z]{2})(?:-\w{1,3})?:(?:zone:?)?(\w{1,20})", re.ASCII)
_ZONES = {"urban": 50.0, "rural": 90.0, "trunk": 100.0, "motorway": 120.0, "none": 130.0}
_ZONES |= {"living_street": 15.0, "walk": 7.0, "bicycle_road": 30.0}
_ZONES |= {"nsl_restricted": 30 * _MPH, "nsl_single": 60 * _MPH, "nsl_dual": 70 * _MPH}
_IN_MILES = ("gb", "uk", "us")
_ZONE_KEYS = ("maxspeed:type", "zone:maxspeed", "source:maxspeed", "zone:traffic")
_KEPT = ("highway", "ref", "junction", "surface", "service", "lit", "lanes", "turn:lanes", "oneway")


def is_street(said: Tags) -> bool:
    """Whether it is the middle of a road that anybody may drive a car on."""
    return (
        said.get("highway") in _CLASSES
        and said.get("area", "no") in tags.NO
        and said.get("service") != "emergency_access"
        and (_is_open(said) or _is_open(said, ":forward") or _is_open(said, ":backward"))
    )


def is_service(said: Tags) -> bool:
    return said["highway"] in ("service", "track")


def is_yard(said: Tags) -> bool:
    """A driveway, a car park's aisle, a farm track or the like."""
    indoors = said.get("indoor") == "yes" or "parking" in said
    return said["highway"] == "track" or (
        is_service(said) and (said.get("service") in _YARDS or indoors)
    )


def is_major(said: Tags) -> bool:
    """Such a road goes on beyond where a file ends it."""
    return _CLASSES[said["highway"]].priority >= _CLASSES["tertiary"].priority


def is_roundabout(said: Tags) -> bool:
    return said.get("junction") in ("roundabout", "circular")


def blocks(said: Tags) -> bool:
    """Whether a node with these tags stops cars."""
    if "barrier" not in said:
        return False
    if any(key in said for key in _FOR_CARS):
        return not _is_open(said)
    return said["barrier"] in _BARRIERS and said.get("bollard") != "rising"


def direction(said: Tags) -> int:
    """As `tags.direction`, for cars. A road that changes by the hour is one-way too."""
    forward, backward = _is_open(said, ":forward"), _is_open(said, ":backward")
    if forward != backward:
        return 1 if forward else -1
    for key in ("oneway:motorcar", "oneway:motor_vehicle", "oneway"):
        if (word := said.get(key)) in (*tags.NO, "alternating"):
            return 0
        if word and (found := tags.direction({"oneway": word}) or int(word == "reversible")):
            return found
    counts = _count(said, "lanes:forward"), _count(said, "lanes:backward")
    if counts.count(0) == 1:
        return 1 if counts[1] == 0 else -1
    return int(said["highway"] == "motorway" or is_roundabout(said))


def link_of(way: int, said: Tags, width: float | None) -> Link:
    """Its ends mean nothing. `width` is that of two lanes, for a way that gives none."""
    kind, heading = _CLASSES[said["highway"]], direction(said)
    lanes = _lanes(said, heading, kind)
    lane_width = width / 2.0 if width else kind.lane_width
    if mapped := tags.width(said):
        share = mapped / (lanes if heading else 2 * lanes)
        lane_width = min(max(share, NARROWEST_LANE), _WIDEST_LANE)
    span: RoadSpan = "ground" if (word := tags.span(said)) == "jump" else word
    return Link(
        0,
        0,
        lanes,
        max(round(lane_width, 2), 0.01),
        speed_limit=round((_speed(said, heading) or kind.speed) / 3.6, 2),
        type="dirt" if tags.surface(said) != "asphalt" else _type(said, kind),
        one_way=heading != 0,
        name=_text(said.get("name") or said.get("ref", "")),
        priority=_RING if said.get("junction") == "roundabout" else kind.priority,
        span=span,
        pavement=_pavement(said, kind, span),
        properties={"osm_way": str(way)} | {x: _text(said[x]) for x in _KEPT if x in said},
    )


def is_dead_end(said: Tags) -> bool:
    """Whether a node with these tags says that no road goes on from it."""
    turning = said.get("highway") in ("turning_circle", "turning_loop")
    return turning or said.get("noexit") == "yes" or blocks(said)


def _text(value: str) -> str:
    """On one line, and with nothing that a file cannot hold."""
    return " ".join("".join(x if x.isprintable() else " " for x in value[:255]).split())


def _is_open(said: Tags, suffix: str = "") -> bool:
    for key in _FOR_CARS:
        if words := said.get(key + suffix) or said.get(key):
            return not _CLOSED.issuperset(words.split(";"))
    return True


def _type(said: Tags, kind: _Class) -> RoadType:
    return "highway" if "yes" in (said.get("motorroad"), said.get("expressway")) else kind.type


def _count(said: Tags, key: str) -> int | None:
    match = re.match(r"\s*(\d{1,2})(?!\d)", said.get(key, ""), re.ASCII)
    return int(match[1]) if match else None


def _lanes(said: Tags, heading: int, kind: _Class) -> int:
    """In each direction. A link has as many each way, so an odd lane is left out."""
    total = _count(said, "lanes")
    forward, backward = _count(said, "lanes:forward"), _count(said, "lanes:backward")
    if heading:
        usual = 1 if is_roundabout(said) else kind.one_way_lanes
        lanes = (forward if heading > 0 else backward) or total or usual
    elif forward and backward:
        lanes = (forward + backward) // 2
    elif total:
        lanes = (total - (_count(said, "lanes:both_ways") or 0)) // 2
    else:
        lanes = forward or backward or 1
    return min(max(lanes, 1), _MOST_LANES)


def _speed(said: Tags, heading: int) -> float | None:
    """In km/h. Where the two directions differ, it is the lower."""
    ways = {1: ("forward",), -1: ("backward",), 0: ("forward", "backward")}[heading]
    each_way = (said.get(f"maxspeed:{way}", said.get("maxspeed", "")) for way in ways)
    found = [speed for text in each_way if (speed := _limit(text))]
    return min(found, default=None) or next(
        filter(None, (_limit(said.get(key, "")) for key in _ZONE_KEYS)), None
    )


def _limit(text: str) -> float | None:
    text = text.split(";")[0].lower()
    if match := _SPEED.fullmatch(text):
        speed = float(match[1]) * (_MPH if match[2] == "mph" else 1.0)
    elif (match := _ZONE.fullmatch(text)) and match[2].isdigit():
        speed = float(match[2]) * (_MPH if match[1] in _IN_MILES else 1.0)
    else:
        speed = _ZONES.get(match[2] if match else text, 0.0)
    return speed if 3.0 <= speed <= 300.0 else None


def _pavement(said: Tags, kind: _Class, span: RoadSpan) -> float:
    keys = ("sidewalk", "sidewalk:both", "sidewalk:left", "sidewalk:right")
    if words := [said[key] for key in keys if key in said]:
        has_one = any(word not in ("no", "none") for word in words)
    else:
        has_one = kind.has_pavement and span != "tunnel" and tags.surface(said) == "asphalt"
    widths = (tags.width({"width": said.get(f"{key}:width", "")}) for key in keys)
    return min(next(filter(None, widths), _PAVEMENT), 3.0 * _PAVEMENT) if has_one else 0.0
