"""Giving ids of their own to markers that were duplicated, pasted or moved into a part."""

import json
from collections import Counter, defaultdict
from typing import Any

import bpy

from .fields import NO_ID
from .parts import KINDS, TRACK, Kind, markers, members
from .writer import marker_name, remember_links


def adopt_everywhere(oldest_copy: int) -> None:
    for kind in KINDS:
        found = [each for each in bpy.data.collections if kind.is_part(each)]
        owned = {obj for part in found for obj in markers(part, kind)}
        for part in found:
            if not part.library:
                adopt(part, kind, owned, oldest_copy)


def adopt(
    part: bpy.types.Collection, kind: Kind, owned: set[bpy.types.Object], oldest_copy: int = 0
) -> None:
    """Renumber the newcomers, except those that another part has `owned`.

    Of markers that share an id, the oldest is the original. A reload loses that order, so copies
    with a `session_uid` below `oldest_copy` are left for the artist to confirm.
    """
    token = kind.settings(part).token
    seen: Counter[tuple[int, int]] = Counter()
    batches = defaultdict(list)
    for obj in sorted(filter(kind.is_marker, members(part)), key=lambda obj: obj.session_uid):
        marker = kind.marker(obj)
        generation = seen[marker.owner, marker.id]
        seen[marker.owner, marker.id] += 1
        if marker.owner == token:
            new = generation > 0 and obj.session_uid >= oldest_copy
        else:
            new = obj not in owned
        if new and not obj.library:
            batches[marker.owner, generation].append(obj)
    for batch in batches.values():
        _renumber(part, kind, batch)


def _renumber(part: bpy.types.Collection, kind: Kind, batch: list[bpy.types.Object]) -> None:
    """Links among the batch are kept, and links out of it are cut."""
    settings = kind.settings(part)
    old_ids = sorted(kind.marker(obj).id for obj in batch)
    ids = {old: settings.next_id + offset for offset, old in enumerate(old_ids)}
    settings.next_id += len(ids)
    for obj in batch:
        marker = kind.marker(obj)
        if obj.name.rpartition(".")[0] == marker_name(part, marker.id):
            obj.name = marker_name(part, ids[marker.id])
        marker.id, marker.owner = ids[marker.id], settings.token
        (_relink_node if kind is TRACK else _relink_waypoint)(marker, ids)
    if kind is TRACK:
        nodes = [obj.trackwright_node for obj in batch]
        links = {node.id: None if node.next == NO_ID else node.next for node in nodes}
        remember_links(part, dict(json.loads(settings.links or "[]")) | links)


def _relink_node(node: Any, ids: dict[int, int]) -> None:
    node.next = ids.get(node.next, NO_ID)
    node.branch.to = ids.get(node.branch.to, NO_ID)


def _relink_waypoint(waypoint: Any, ids: dict[int, int]) -> None:
    for index, link in reversed(list(enumerate(waypoint.links))):
        if link.target in ids:
            link.target = ids[link.target]
        else:
            waypoint.links.remove(index)
