"""The level in a map that we exported, and that an artist may have edited since."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from ...errors import TrackwrightError
from ...level import Level, Link, Node, Roads, Track, Waypoint
from .. import values
from ..axes import AXES
from ..records import from_record, refuse_repeats
from .frame import MapFrame, shifted
from .markers import Placed, markers_by_track, with_markers
from .model import PREFIX, TRACK, Layer, MapObject, Pixel, TiledMap, describe
from .properties import field_properties, from_properties, origin_record
from .shift import rounding, shared_shift

AUTHORED_ROLES = {"nodes": "node", "markers": "marker", "waypoints": "waypoint", "roads": "road"}
"""The layers that an import reads, and the type of the objects that it reads in each."""
_AXES = AXES["blender"]

_Part = TypeVar("_Part", Level, Roads)
_Place = Callable[[Layer, MapObject], dict[str, Any]]


def read_own_level(tiled: TiledMap, frame: MapFrame) -> Level:
    for layer in tiled.layers:
        if layer.role in AUTHORED_ROLES:
            layer.refuse_fault()
    layers = [layer for layer in tiled.layers if layer.role == "nodes"]
    layers.sort(key=lambda each: values.integer(each.properties.get(TRACK, 0), TRACK))
    shift = shared_shift(tiled, frame)
    place = partial(_placed_record, shifted(frame, shift), shift)
    tracks, markers = [], markers_by_track(tiled)
    for layer in layers:
        placed = markers.pop(str(layer.properties.get(TRACK, 0)), [])
        records = [place(*each) for each in placed]
        tracks.append(with_markers(_track(layer, place), placed, records, frame.pixels_per_metre))
    return _on_map(Level, tiled, tracks=tuple(tracks), roads=_roads(tiled, place))


def _on_map(kind: type[_Part], tiled: TiledMap, **inner: Any) -> _Part:
    """A part whose own fields are properties of the map, with the parts inside it."""
    record = from_properties(field_properties(tiled.properties), "the map") | dict.fromkeys(inner)
    record["origin"] = origin_record(record)
    return replace(from_record(kind, record, f"the map's {PREFIX}", _AXES), **inner)


def _track(layer: Layer, place: _Place) -> Track:
    placed = _of_type([layer], "node")
    ids = _Ids(placed, "a node of this track")
    nodes = []
    for _, found in placed:
        owner = describe(layer, found)
        record = place(layer, found)
        record["next"] = ids.follow(record.get("next"), "next", owner)
        branch = record.get("branch", {})
        branch["to"] = ids.follow(branch.get("to"), "branch_to", owner)
        record["branch"] = None if branch["to"] is None else branch
        nodes.append(from_record(Node, record, f"in {owner}, {PREFIX}", _AXES))
    owner = f"layer {layer.name[:60]!r}"
    record = from_properties(layer.properties, owner)
    record["start"] = ids.follow(record.get("start"), "start", owner)
    record |= {"nodes": None, "markers": None}
    return replace(from_record(Track, record, f"in {owner}, {PREFIX}", _AXES), nodes=tuple(nodes))


def _roads(tiled: TiledMap, place: _Place) -> Roads:
    placed = _of_type((each for each in tiled.layers if each.role == "waypoints"), "waypoint")
    ids = _Ids(placed, "a waypoint")
    waypoints = tuple(
        from_record(Waypoint, place(*each), f"in {describe(*each)}, {PREFIX}", _AXES)
        for each in placed
    )
    links = []
    for layer, found in _of_type((each for each in tiled.layers if each.role == "roads"), "road"):
        owner = describe(layer, found)
        record = from_properties(found.properties, owner)
        record |= {end: ids.follow(record.get(end), end, owner) for end in ("from", "to")}
        links.append(from_record(Link, record, f"in {owner}, {PREFIX}", _AXES))
    return _on_map(Roads, tiled, waypoints=waypoints, links=tuple(links))


def _of_type(layers: Iterable[Layer], kind: str) -> list[Placed]:
    """Other objects in these layers are notes or the like, and no part of the level."""
    return [(layer, each) for layer in layers for each in layer.objects if each.type == kind]


class _Ids:
    """Turns references to map objects into the ids of nodes or waypoints."""

    def __init__(self, placed: list[Placed], noun: str) -> None:
        key = f"{PREFIX}id"
        ids = [
            values.integer(found.properties.get(key), f"in {describe(layer, found)}, {key}")
            for layer, found in placed
        ]
        refuse_repeats(ids, lambda i: describe(*placed[i]), key)
        self._by_object = {found.id: id_ for (_, found), id_ in zip(placed, ids, strict=True)}
        self._noun = noun

    def follow(self, reference: Any, key: str, owner: str) -> int | None:
        where = f"in {owner}, {PREFIX}{key}"
        if reference is None or not (target := values.integer(reference, where)):
            return None
        if target not in self._by_object:
            raise TrackwrightError(
                f"{where} refers to object {target}, which is not {self._noun}; relink it in Tiled"
            )
        return self._by_object[target]


def _placed_record(frame: MapFrame, shift: Pixel, layer: Layer, found: MapObject) -> dict[str, Any]:
    """Tiled rounds coordinates, so an axis that has not moved takes its exact, recorded value."""
    owner = describe(layer, found)
    record = from_properties(found.properties, owner)
    centre = found.centre
    position = list(frame.to_world(layer.centre_of(found)))
    for i, axis in enumerate("xy"):
        if axis in record:
            exact = values.number(record[axis], f"in {owner}, {PREFIX}{axis}")
            pixels = rounding(centre[i]) + (rounding(centre[i] - shift[i]) if any(shift) else 0.0)
            slack = pixels / frame.pixels_per_metre + 1e-6
            position[i] = exact if abs(exact - position[i]) <= slack else position[i]
    height = values.number(record.get("z", 0.0), f"in {owner}, {PREFIX}z")
    return record | {"position": [*position, height]}
