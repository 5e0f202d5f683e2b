"""Moving and scaling a whole level, with its `origin` kept true."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Floats
from ..fields import plain_fields
from ..level import Level, Origin, Vec3
from ..precision import far_axes
from .globe import to_degrees, to_metres, ups_at

FAR = 10_000.0
"""Metres from the origin, beyond which a scene cannot hold a place to the millimetre."""
_DECIMALS = 9  # Drops what a subtraction adds to the digits that a file gave.


def positions_of(level: Level) -> Floats:
    """Of the nodes, the markers and the waypoints."""
    groups = [each for track in level.tracks for each in (track.nodes, track.markers)]
    found = [each.position for group in (*groups, level.roads.waypoints) for each in group]
    return np.array(found, np.float64).reshape(-1, 3)


def moved(level: Level, offset: Vec3) -> Level:
    """With `offset` added to every position, and taken from the origin's."""
    origin = level.origin or Origin()
    origin = replace(origin, position=_vector(np.subtract(origin.position, offset)))
    level = _placed(level, positions_of(level) + offset)
    return replace(level, origin=None if origin == Origin() else origin)


def recentred(level: Level, beyond: float = FAR) -> Level:
    """Moved to the origin by whole metres, if it lies so far off."""
    points = positions_of(level)
    if not (far := far_axes(points, beyond)).any():
        return level
    far[:2] = True
    middle = np.round(points.min(axis=0) / 2.0 + points.max(axis=0) / 2.0)
    return moved(level, _vector(-middle * far))


def restored(level: Level) -> Level:
    """In the coordinates of the file that it came from. On the globe, that is its heights."""
    return moved(level, level.origin.position) if level.origin else level


def rebased(level: Level, origin: Origin) -> Level | None:
    """The same places about another origin, if that is of the same kind and near."""
    own, points = level.origin, positions_of(level)
    if own is None or _on_globe(own) != _on_globe(origin) or own.scale != origin.scale:
        return None
    credit = joined_credits([origin.credit, own.credit])
    placed = points + own.position - origin.position
    if _on_globe(own):
        if not _are_near(own, origin):
            return None
        placed[:, :2] = to_metres(*to_degrees(points, own), origin)
    if far_axes(placed, FAR).any():
        return None
    return replace(_placed(level, placed), origin=replace(origin, credit=credit))


def joined_credits(credits: Iterable[str]) -> str:
    """As one text that names each once."""
    return "; ".join(dict.fromkeys(x for each in credits if each for x in each.split("; ")))


def scaled(level: Level, factor: float) -> Level:
    """Every place and size of the roads. Cars and speeds stay as they are."""

    def sized(part: Any) -> Any:
        lengths = (each.name for each in plain_fields(part.__class__) if each.unit == "m")
        given = {name: getattr(part, name) for name in lengths}
        changes = {name: round(x * factor, _DECIMALS) for name, x in given.items() if x is not None}
        if branch := getattr(part, "branch", None):
            changes["branch"] = sized(branch)
        return replace(part, **changes)

    level = _each_placed(_placed(level, positions_of(level) * factor), sized)
    if origin := level.origin:
        origin = replace(origin, position=_vector(np.multiply(origin.position, factor)))
        origin = replace(origin, scale=origin.scale * factor) if _on_globe(origin) else origin
    roads = replace(level.roads, links=tuple(map(sized, level.roads.links)))
    return Level(tuple(map(sized, level.tracks)), roads, origin)


def _on_globe(origin: Origin) -> bool:
    return origin.latitude is not None and origin.longitude is not None


def _are_near(a: Origin, b: Origin) -> bool:
    """Within about ten times the distance at which a level is far."""
    first, second = (ups_at(np.array(x.latitude), np.array(x.longitude)) for x in (a, b))
    return bool(first @ second > np.cos(10.0 * FAR / 6.4e6))


def _vector(values: Floats) -> Vec3:
    x, y, z = (round(each, _DECIMALS) + 0.0 for each in values.tolist())
    return x, y, z


def _placed(level: Level, points: Floats) -> Level:
    """`points` are in the order of `positions_of`."""
    rows = iter(points)
    return _each_placed(level, lambda part: replace(part, position=_vector(next(rows))))


def _each_placed(level: Level, change: Callable[[Any], Any]) -> Level:
    tracks = tuple(
        replace(
            each, nodes=tuple(map(change, each.nodes)), markers=tuple(map(change, each.markers))
        )
        for each in level.tracks
    )
    roads = replace(level.roads, waypoints=tuple(map(change, level.roads.waypoints)))
    return replace(level, tracks=tracks, roads=roads)
