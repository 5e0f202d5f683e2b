"""Which layer of a map made by hand is the track, and in what order its objects are passed."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ...errors import TrackwrightError
from .. import values
from ..limits import limit_nodes
from ..lines.polylines import gaps_to, places_of
from .model import Layer, MapObject, TiledMap, describe

_CHECKPOINTS = re.compile(r"way.?point|check.?point", re.IGNORECASE)
_TRACK = re.compile(r"waypoint|checkpoint|cent(re|er).?line|track|circuit", re.IGNORECASE)
_PATH = re.compile(
    r"(?i:path|route|rac(e|ing).?line|(?<![a-z])(ai|laps?|gates?|sections?)(?![a-z]))|AI(?=[A-Z][a-z])"
)
_SCENERY = re.compile(
    r"wall|colli[sd]|obstacle|barrier|border|bound|edge|spawn|start|finish|grid|bonus|item|decor",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(\D*)(\d{1,18})\s*")
_ORDER = re.compile(
    r"(tw_)?((check|way)_?point_?)?(order|number|num|no|index|idx|id|seq|sequence|)", re.IGNORECASE
)
_MOST_COMPARED = 16  # Lines, and checkpoints on each.


def is_waypoints(layer: Layer) -> bool:
    return layer.kind == "objectgroup" and layer.name.strip().casefold() == "waypoints"


def track_layer(tiled: TiledMap) -> tuple[Layer, tuple[str, ...]]:
    """With a note if another layer was a likely one too."""
    layers = [layer for layer in tiled.layers if layer.objects or layer.fault]
    likely = [x for x in layers if _CHECKPOINTS.search(x.name) or not _SCENERY.search(x.name)]
    shaped = [each for each in likely if _is_shaped(each)]
    drawn = [x for x in shaped if not are_numbered(markers_of(x))]
    listed = [
        each
        for each in likely
        if len(markers_of(each)) > 2
        and any(words.search(each.name) for words in (_CHECKPOINTS, _TRACK, _PATH))
        and not lines_of(each)
    ]
    listed = [each for each in listed if _CHECKPOINTS.search(each.name)] or listed
    # A line through the checkpoints says more of the road than they do.
    through = [x for x in drawn[:_MOST_COMPARED] if listed and _passes(x, listed[0])]
    named = [each for each in shaped if _TRACK.search(each.name)]
    for candidates in (
        [each for each in layers if is_waypoints(each)],
        [each for each in layers if each.role == "numbered"],
        [x for x in through if _TRACK.search(x.name)] if len(named) == 2 else [],
        named,
        [each for each in likely if each.fault and _TRACK.search(each.name)],
        [each for each in through if _PATH.search(each.name)] or through,
        [each for each in listed if _CHECKPOINTS.search(each.name)],
        [each for each in shaped if _PATH.search(each.name)],
        [each for each in shaped if not listed or are_numbered(markers_of(each))],
        listed,
        [each for each in layers if _is_shaped(each)],
    ):
        if len(candidates) == 1:
            if not candidates[0].role and all(each is not candidates[0] for each in likely):
                name = candidates[0].name[:60]
                return candidates[0], (f"For lack of a 'Waypoints' layer, the track is {name!r}.",)
            return candidates[0], tuple(_on_rivals(candidates[0], [*through, *listed]))
        if candidates:
            names = " and ".join(repr(each.name[:60]) for each in candidates[:2])
            raise TrackwrightError(
                f"the layers {names} could both be the track; name only the right one 'Waypoints'"
            )
    for each in layers:
        each.refuse_fault()  # The track may be what could not be read.
    raise TrackwrightError(
        "it has no track; add an object layer 'Waypoints' of numbered rectangles or one polyline"
    )


def _is_shaped(layer: Layer) -> bool:
    return are_numbered(markers_of(layer)) or len(lines_of(layer)) == 1


def _on_rivals(chosen: Layer, likely: list[Layer]) -> Iterator[str]:
    if rival := next((each for each in likely if each is not chosen), None):
        yield (
            f"The track is the layer {chosen.name[:60]!r}; for {rival.name[:60]!r} instead, "
            "name only that one 'Waypoints'."
        )


def _passes(drawn: Layer, checkpoints: Layer) -> bool:
    """Whether the one's line goes through the other's objects."""
    line, markers = lines_of(drawn)[0], markers_of(checkpoints)
    places = line.points + line.points[:1]
    points = np.array([line.place(each) for each in places]).reshape(-1, 2) + drawn.offset
    least = places_of(points)[-1] / 100.0
    return all(
        gaps_to(points, np.array(checkpoints.centre_of(each))).min(initial=np.inf)
        <= max(math.hypot(each.width, each.height) / 2.0, least)
        for each in markers[:: len(markers) // _MOST_COMPARED + 1]
    )


def markers_of(layer: Layer) -> list[MapObject]:
    """Its points and rectangles, and any gates as rectangles."""
    shapes = ("point", "rectangle", *(("polyline", "polygon") if _has_gates(layer) else ()))
    return [_as_rectangle(x) if x.points else x for x in layer.objects if x.shape in shapes]


def lines_of(layer: Layer) -> list[MapObject]:
    shapes = () if _has_gates(layer) else ("polyline", "polygon")
    return [each for each in layer.objects if each.shape in shapes]


def _has_gates(layer: Layer) -> bool:
    """Whether its checkpoints are lines across the road, or polygons."""
    drawn = [each for each in layer.objects if each.shape in ("polyline", "polygon")]
    if len(drawn) < 3 or are_numbered([x for x in layer.objects if not x.points]):
        return False
    if _CHECKPOINTS.search(layer.name):
        return all(len(x.points) == 2 or (x.shape == "polygon" and x.points) for x in drawn)
    return all(len(x.points) == 2 for x in drawn) and are_numbered(drawn)


def _as_rectangle(drawn: MapObject) -> MapObject:
    """The one round it that lies along its longest side."""
    points = np.array([complex(*drawn.place(each)) for each in drawn.points])
    sides = np.roll(points, -1) - points
    turn = np.exp(1j * np.angle(sides[np.abs(sides).argmax()]))
    along, across = (points / turn).real, (points / turn).imag
    corner = complex(along.min(), across.min()) * turn
    width, height = float(np.ptp(along)), max(float(np.ptp(across)), 1e-6)
    bare = replace(drawn, shape="rectangle", points=(), rotation=math.degrees(np.angle(turn)))
    return replace(bare, x=float(corner.real), y=float(corner.imag), width=width, height=height)


def are_numbered(markers: list[MapObject]) -> bool:
    return len(markers) >= 2 and all(_NUMBERED.fullmatch(each.name) for each in markers)


def numbered_layers(tiled: TiledMap) -> Iterator[tuple[Layer, list[MapObject]]]:
    """Those that may mark the way round, each with its objects in order."""
    likely = [x for x in tiled.layers if not x.fault and not _SCENERY.search(x.name)]
    for layer in [x for x in likely if are_numbered(markers_of(x))][:_MOST_COMPARED]:
        numbered = {_in_name(layer, each): each for each in markers_of(layer)}
        if len(numbered) == len(markers_of(layer)):
            yield layer, [numbered[each] for each in sorted(numbered)]


def in_order(
    layer: Layer, markers: list[MapObject]
) -> tuple[list[MapObject] | None, tuple[str, ...]]:
    """By the numbers in their names, or else in a property, or else None. With any note."""
    limit_nodes(len(markers))
    keys = [key for key in markers[0].properties if key and _ORDER.fullmatch(key)]
    numbers = {key: [_number(each.properties.get(key)) for each in markers] for key in keys}
    whole = {key: found for key, found in numbers.items() if not any(map(math.isnan, found))}
    if any(_NUMBERED.fullmatch(each.name) for each in markers):
        ordered = _sorted(layer, markers, [_in_name(layer, each) for each in markers], "the number")
        for key in whole:
            if any(a > b for a, b in pairwise(_number(x.properties[key]) for x in ordered)):
                return ordered, (f"The names give the order, and the property {key!r} another.",)
        return ordered, ()
    orders = {key: _sorted(layer, markers, found, f"the {key}") for key, found in whole.items()}
    for (a, first), (b, second) in pairwise(orders.items()):
        if any(x is not y for x, y in zip(first, second, strict=True)):
            raise TrackwrightError(
                f"in layer {layer.name[:60]!r}, the properties {a!r} and {b!r} give different "
                "orders; remove one, or put the numbers in the objects' names"
            )
    if orders:
        return next(iter(orders.values())), ()
    if len({each.name for each in markers}) > 2:  # Only a start has a name of its own.
        _in_name(layer, next(each for each in markers if each.name))
    for key in (x for each in markers for x in each.properties if x and _ORDER.fullmatch(x)):
        lacking = next(x for x in markers if math.isnan(_number(x.properties.get(key))))
        return None, (f"The order is as listed, since {describe(layer, lacking)} has no {key}.",)
    return None, ()


def _number(value: Any) -> float:
    """NaN for anything else. Tiled's default type is text."""
    value = values.parse_number(value) if isinstance(value, str) else value
    return float(value) if type(value) in (int, float) and abs(value) < 1e18 else math.nan


def _in_name(layer: Layer, marker: MapObject) -> int:
    if (match := _NUMBERED.fullmatch(marker.name)) is None:
        raise TrackwrightError(
            f"{describe(layer, marker)} is named {marker.name[:40]!r}; number it along the lap"
        )
    return int(match[2])


def _sorted(
    layer: Layer, markers: list[MapObject], numbers: list[float], what: str
) -> list[MapObject]:
    numbered = sorted(zip(numbers, markers, strict=True), key=lambda pair: pair[0])
    for (a, first), (b, second) in pairwise(numbered):
        if a == b:
            raise TrackwrightError(
                f"{describe(layer, second)} repeats {what} {a:.18g} of object {first.id}"
            )
    return [each for _, each in numbered]
