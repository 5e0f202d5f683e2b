"""Laying markers on the road, and sliding them along it."""

import math
from collections.abc import Iterator, Sequence

from ..errors import TrackwrightError
from ..level import Marker, Vec3
from .anchors import Anchor, Road, Stand

_SIZE = 0.3  # Road widths.
_IN_A_ROW = 0.6  # Of the room that each has.


def usual_size(width: float, count: int = 1) -> float:
    """For each of so many across a road of that width, as a round number."""
    return float(f"{width * min(_SIZE, _IN_A_ROW / count):.2g}")


def tidied(kind: str) -> str:
    """A kind as it was meant: "Boost " is a boost. The game's own words keep their capitals."""
    kind = kind.strip()
    return kind.lower() if kind.lower() in ("boost", "item") else kind


def laid(
    road: Road, point: Vec3, kind: str, ids: Iterator[int], count: int = 1, size: float = 0.0
) -> tuple[Marker, ...]:
    """One marker on the road nearest to a point, or several in a row across it, left to right.

    They face along the road. A size of zero suits the road's width.
    """
    if not kind.strip():
        raise TrackwrightError("A marker needs a kind, such as item or boost.")
    (at,) = road.anchors([Marker(0, kind, point)], anywhere=True)
    if at is None:
        raise TrackwrightError(f"{road.layout.track.name} has no road there; extend it first.")
    size = size or usual_size(road.width_at(at), count)
    sides = [(2 * i + 1) / count - 1.0 for i in range(count)] if count > 1 else [at.across]
    stands = road.stands([Anchor(at.source, at.target, at.share, each) for each in sides])
    return tuple(Marker(next(ids), tidied(kind), *each, size) for each in stands)


def slid(road: Road, markers: Sequence[Marker], start: Vec3, end: Vec3) -> list[Stand]:
    """Where markers go when they are taken, as one, from a point on the road to another.

    They turn as the road does, and keep their heights above it.
    """
    ends = road.anchors([Marker(0, "", start), Marker(0, "", end)])
    turn = ends[0].turn - ends[1].turn if ends[0] and ends[1] else 0.0
    cos, sin, moved = math.cos(math.radians(turn)), math.sin(math.radians(turn)), []
    for each in markers:
        x, y, z = (at - origin for at, origin in zip(each.position, start, strict=True))
        position = end[0] + cos * x - sin * y, end[1] + sin * x + cos * y, end[2] + z
        moved.append(Marker(each.id, each.kind, position, each.heading + turn))
    stands = []
    for marker, old, new in zip(moved, road.anchors(markers), road.anchors(moved), strict=True):
        x, y, z = marker.position
        lift = old.above - new.above if old and new and not (old.aside or new.aside) else 0.0
        stands.append(Stand((x, y, z + lift), marker.heading))
    return stands
