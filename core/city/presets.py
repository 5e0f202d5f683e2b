"""What each type of road is like until the artist says otherwise."""

from collections.abc import Mapping
from dataclasses import replace

from ..level import Link, RoadType

PRESETS: Mapping[RoadType, Link] = {
    "dirt": Link(0, 0, lane_width=3.0, speed_limit=8.3, type="dirt"),
    "street": Link(0, 0),
    "highway": Link(0, 0, 2, lane_width=3.75, median=3.0, speed_limit=27.8, type="highway"),
}
"""At 30, 50 and 100 km/h. Their ends mean nothing."""
_OF_THE_TYPE = ("lanes", "lane_width", "median", "speed_limit", "type")


def link_like(like: Link, source: int, target: int) -> Link:
    """A road like this one, between other waypoints."""
    return replace(like, source=source, target=target)


def with_preset(link: Link, type_: RoadType) -> Link:
    """The road rebuilt as that type. It keeps its direction, and all that no type decides."""
    return replace(link, **{name: getattr(PRESETS[type_], name) for name in _OF_THE_TYPE})
