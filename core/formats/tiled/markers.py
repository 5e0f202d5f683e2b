"""The markers in a map, which an artist may have moved, copied or added in Tiled."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from ...level import Marker, Track
from ...precision import stored_heading
from ...track.geometry import compile_track
from ...track.markers import out_of_reach, positions_of
from ...track.nearest import nearest_road
from .. import values
from ..axes import AXES
from ..limits import limit_nodes
from ..records import from_record
from .model import PREFIX, TRACK, Layer, MapObject, TiledMap, describe

_ID = f"{PREFIX}id"
_ROUNDING = 1e-5  # Metres, of three heights with six decimals.

Placed = tuple[Layer, MapObject]


def is_marker(layer: Layer, found: MapObject) -> bool:
    """A track with no markers has no layer for them, so its Nodes layer takes them too."""
    return layer.role in ("markers", "nodes") and (
        found.type == "marker" or (found.type != "node" and f"{PREFIX}kind" in found.properties)
    )


def markers_by_track(tiled: TiledMap) -> dict[str, list[Placed]]:
    """By the track's number."""
    tracks: dict[str, list[Placed]] = defaultdict(list)
    for layer in tiled.layers:
        number = str(layer.properties.get(TRACK, 0))
        tracks[number] += [(layer, each) for each in layer.objects if is_marker(layer, each)]
    return tracks


def number_markers(tiled: TiledMap) -> None:
    """Give an id to each that has none, and to each copy: Tiled numbers an original lower."""
    for placed in markers_by_track(tiled).values():
        objects = sorted((each for _, each in placed), key=lambda each: each.id)
        ids = {x.properties[_ID] for x in objects if isinstance(x.properties.get(_ID), int | float)}
        unused, seen = _unused(ids), set()
        for each in objects:
            if (id_ := each.properties.get(_ID)) is None or (
                isinstance(id_, int | float) and id_ in seen
            ):
                each.properties[_ID] = next(unused)
            elif isinstance(id_, int | float):  # An import refuses any other by name.
                seen.add(id_)


def _unused(ids: set[Any]) -> Iterator[int]:
    last = max((int(x) for x in ids if 0 < x < values.LARGEST_INTEGER // 2), default=0)
    return (each for each in count(last + 1) if each not in ids)


def with_markers(
    track: Track, placed: Sequence[Placed], records: Sequence[Mapping[str, Any]], scale: float
) -> Track:
    """`records` has each one's properties and position, and `scale` is in pixels per metre."""
    limit_nodes(len(track.nodes) + len(placed))
    markers, hovering = [], {}
    for i, ((layer, found), record) in enumerate(zip(placed, records, strict=True)):
        where = f"in {describe(layer, found)}, {PREFIX}"
        drawn = round(max(found.width, found.height) / scale, 6)
        marker = from_record(Marker, {"size": drawn or None, **record}, where, AXES["blender"])
        if found.rotation:
            marker = replace(marker, heading=stored_heading(marker.heading - found.rotation))
        if (above := _height_to_keep(marker, record, where)) is not None:
            hovering[i] = above
        markers.append(marker)
    if hovering:
        layout, points = compile_track(track), positions_of([markers[i] for i in hovering])
        places = nearest_road(layout, points, len(layout.sectors))
        heights = points[:, 2] - places.above + list(hovering.values())
        far = out_of_reach(layout, places._replace(above=np.zeros(len(points))))
        for i, (x, y, z), height, stays in zip(
            hovering, points.tolist(), heights.tolist(), far.tolist(), strict=True
        ):
            if not stays and abs(height - z) > _ROUNDING:
                markers[i] = replace(markers[i], position=(x, y, round(height, 6) + 0.0))
    return replace(track, markers=tuple(markers))


def _height_to_keep(marker: Marker, record: Mapping[str, Any], where: str) -> float | None:
    """Over the road, for one that is in a new place and has no height of the artist's own."""
    if "z" not in record:
        return 0.0
    if not record.keys() >= {"x", "y", "road_z", "above"}:
        return None
    road, above = (values.number(record[key], where + key) for key in ("road_z", "above"))
    moved = marker.position[:2] != (record["x"], record["y"])
    return above if moved and abs(road + above - marker.position[2]) <= _ROUNDING else None
