"""Putting our layers into a map in place of their forerunners, and keeping the artist's work."""

import itertools
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ...errors import TrackwrightError
from ..values import LARGEST_INTEGER
from .markers import is_marker
from .model import PREFIX, TRACK, Layer, MapObject, Revision, TiledMap
from .own_level import AUTHORED_ROLES
from .properties import inherit
from .track_layer import is_waypoints

_ID = f"{PREFIX}id"
_ID_NAME = re.compile(r"(-?\d+(--?\d+)?)?")
"""The name that we give a node, a marker, a waypoint, or what joins two of them."""


def merge(
    layers: list[Layer], earlier: TiledMap, size: tuple[int, int], properties: dict[str, Any]
) -> Revision:
    """Our layers take the places and the ids of their forerunners, so references to them hold."""
    numbered = any(layer.role == "numbered" for layer in layers)
    outgoing = {
        index: old
        for index, old in enumerate(earlier.layers)
        if old.role is not None or (numbered and is_waypoints(old))
    }
    forerunners: dict[tuple[str, str, str], int] = {}
    for index, old in outgoing.items():
        old.refuse_fault()
        forerunners.setdefault((old.role or "numbered", old.kind, _track(old)), index)
    tracks = _earlier_tracks(layers, list(outgoing.values()))
    heirs = _Heirs(earlier)
    replaced = {index: _leftover(old) for index, old in outgoing.items()}
    waiting: list[Layer] = []
    for layer in layers:
        track = tracks.get(_track(layer), _track(layer))
        place = forerunners.get((layer.role or "", layer.kind, track))
        heirs.settle(layer, None if place is None else outgoing[place])
        waiting.append(layer)
        if place is not None:
            for each in waiting:
                each.group_offset = outgoing[place].group_offset
            replaced[place], waiting = waiting, []
    next_ids = next(heirs.layer_ids), next(heirs.object_ids)
    if max(next_ids) > LARGEST_INTEGER:
        raise TrackwrightError("it has used up Tiled's ids")
    return Revision(size, properties, *next_ids, replaced, waiting)


def artists_objects(layer: Layer) -> list[int]:
    """The indices of the objects that an export leaves in a layer that it replaces."""
    if layer.role is None or layer.role == "numbered":  # Other shapes would read as the track.
        return [i for i, each in enumerate(layer.objects) if each.shape == "text"]
    return [
        i
        for i, each in enumerate(layer.objects)
        if each.type != AUTHORED_ROLES.get(layer.role)
        and not is_marker(layer, each)
        and not any(name.startswith(PREFIX) for name in each.properties)
    ]


def _track(layer: Layer) -> str:
    return str(layer.properties.get(TRACK))


def _earlier_tracks(layers: list[Layer], outgoing: list[Layer]) -> dict[str, str]:
    """Each track's number in the earlier map: found by name, or else the same if that is free."""

    def names(among: Iterable[Layer]) -> dict[str, str]:
        nodes = (each for each in among if each.role == "nodes")
        return {_track(each): str(each.properties.get(f"{PREFIX}name")) for each in nodes}

    free: defaultdict[str, deque[str]] = defaultdict(deque)
    for number, name in names(outgoing).items():
        free[name].append(number)
    now = names(layers)
    found = {number: free[name].popleft() for number, name in now.items() if free[name]}
    return dict.fromkeys(now.keys() & found.values(), "") | found


def _leftover(old: Layer) -> list[Layer]:
    """A layer that we no longer write passes to the artist, if it holds anything of theirs."""
    kept, properties = artists_objects(old), inherit({}, old.properties)
    if not (kept or properties):
        return []
    return [replace(old, objects=[], kept_objects=kept, properties=properties)]


class _Heirs:
    """Hands what the artist set on earlier layers and objects, and their ids, to new ones."""

    def __init__(self, earlier: TiledMap) -> None:
        self.layer_ids = itertools.count(earlier.next_layer_id)
        self.object_ids = itertools.count(earlier.next_object_id)
        objects = [each for layer in earlier.layers for each in layer.objects]
        self._uses = Counter(each.id for each in objects)
        self._markers = {
            each.id: each.properties[_ID] for each in objects if _ID in each.properties
        }

    def settle(self, layer: Layer, old: Layer | None) -> None:
        layer.id = (old and old.id) or next(self.layer_ids)
        if old:
            self._inherit(layer, old)
        for each in layer.objects:
            each.id = each.id or next(self.object_ids)

    def _inherit(self, layer: Layer, old: Layer) -> None:
        usual = re.escape(layer.name.rstrip("0123456789 ")) + r"( \d+)?"
        if old.role and not re.fullmatch(usual, old.name):
            layer.name = old.name
        layer.properties = inherit(layer.properties, old.properties)
        layer.kept_objects = artists_objects(old)
        if layer.kept_objects:  # They stay put only if the layer does, so ours make up for it.
            layer.offset = old.offset
            for each in layer.objects:
                each.x, each.y = round(each.x - old.offset[0], 3), round(each.y - old.offset[1], 3)
        kept = set(layer.kept_objects)
        spare: defaultdict[str, deque[int]] = defaultdict(deque)
        for index, each in enumerate(old.objects):
            # A marker among the nodes moves to its own layer, and may have a node's id.
            if index not in kept and not (old.role == "nodes" and is_marker(old, each)):
                spare[self._known_as(each) or each.name].append(index)
        for each in layer.objects:
            if spare[each.name]:
                each.forerunner = spare[each.name].popleft()
                before = old.objects[each.forerunner]
                each.id = before.id if self._uses[before.id] == 1 else 0
                each.properties = inherit(each.properties, before.properties)
                if not _ID_NAME.fullmatch(before.name):
                    each.name = before.name

    def _known_as(self, found: MapObject) -> str | None:
        """The name that we gave it, whatever the artist calls it, if its properties tell."""
        if _ID in found.properties:
            return str(found.properties[_ID])
        ends = [found.properties.get(PREFIX + end) for end in ("from", "to")]
        ids = [self._markers[end] for end in ends if isinstance(end, int) and end in self._markers]
        return f"{ids[0]}-{ids[1]}" if len(ids) == 2 else None
