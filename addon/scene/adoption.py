"""Giving ids of their own to markers that were duplicated, pasted or moved into a part."""

from collections import Counter, defaultdict

import bpy

from . import journal
from .claims import is_renamed, marker_name, usual_prefixes
from .kind import AnyKind
from .ownership import is_local
from .parts import KINDS, markers, members
from .road_mesh import claim_road_mesh
from .writer import new_token


def adopt_everywhere(oldest_copy: int) -> None:
    for kind in KINDS:
        found = [each for each in bpy.data.collections if kind.is_part(each)]
        held = {part: markers(part, kind) for part in found}
        owned = {obj for objects in held.values() for obj in objects}
        twins = _twins(held, kind)
        for part in filter(is_local, found):
            adopt(part, kind, owned, oldest_copy, by_order=part in twins)
            claim_road_mesh(part, kind)
        for part in filter(twins.get, twins):
            token = new_token()
            for obj in markers(part, kind):
                journal.put(kind.marker(obj), owner=token)
            journal.put(kind.settings(part), token=token)
        kind.settle(filter(is_local, owned), only_new=True)


def _twins(
    held: dict[bpy.types.Collection, list[bpy.types.Object]], kind: AnyKind
) -> dict[bpy.types.Collection, bool]:
    """The copies of a part that still share its token, and whether each is to get a new one.

    With one token, a marker that is moved between them would pass for the other's own.
    """
    families, twins = defaultdict(list), {}
    for part in sorted(held, key=lambda each: (is_local(each), each.session_uid)):
        families[kind.settings(part).token].append(part)
    for family in (each for each in families.values() if len(each) > 1):
        holders = Counter(obj for part in family for obj in held[part])
        for part in family:
            apart = is_local(part) and all(holders[x] == 1 and is_local(x) for x in held[part])
            twins[part] = apart and part != family[0]
    return twins


def adopt(
    part: bpy.types.Collection,
    kind: AnyKind,
    owned: set[bpy.types.Object],
    oldest_copy: int = 0,
    *,
    by_order: bool = False,
) -> None:
    """Renumber the newcomers, except those that another part has `owned`.

    Of markers that share an id, the oldest is the original, or `by_order` the first that the part
    held. A reload loses their ages, so copies with a `session_uid` below `oldest_copy` are left for
    the artist to confirm.
    """
    token, objects = kind.settings(part).token, list(filter(kind.is_marker, members(part)))
    seen: Counter[tuple[int, int]] = Counter()
    batches = defaultdict(list)
    for obj in objects if by_order else sorted(objects, key=lambda obj: obj.session_uid):
        marker = kind.marker(obj)
        generation = seen[marker.owner, marker.id]
        seen[marker.owner, marker.id] += 1
        if marker.owner == token:
            new = generation > 0 and obj.session_uid >= oldest_copy
        else:
            new = obj not in owned
        if new and is_local(obj):
            batches[marker.owner, generation].append(obj)
    for batch in batches.values():
        _renumber(part, kind, batch, usual_prefixes(part, objects))


def _renumber(
    part: bpy.types.Collection, kind: AnyKind, batch: list[bpy.types.Object], prefixes: set[str]
) -> None:
    """Links among the batch are kept, and links out of it are cut."""
    settings = kind.settings(part)
    old_ids = sorted(kind.marker(obj).id for obj in batch)
    ids = {old: settings.next_id + offset for offset, old in enumerate(old_ids)}
    journal.put(settings, next_id=settings.next_id + len(ids))
    for obj in batch:
        marker = kind.marker(obj)
        name = marker_name(part, ids[marker.id])
        if not is_renamed(obj, kind, prefixes):
            journal.put(obj, name=name)
        journal.put(marker, id=ids[marker.id], owner=settings.token, given_name=name)
    kind.relink(part, batch, ids)
