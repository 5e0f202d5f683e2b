"""Where a scene's level lies in the world. Each imported part keeps that as text, unrounded."""

import json
from dataclasses import asdict, replace

import bpy

from ...core.formats.origins import joined_credits
from ...core.level import Origin
from . import journal
from .kind import AnyKind
from .parts import KINDS, parts

Placed = tuple[bpy.types.Collection, AnyKind]


def origin_of(part: bpy.types.Collection, kind: AnyKind) -> Origin | None:
    text = kind.settings(part).origin
    if not text:
        return None
    record = json.loads(text)
    return Origin(**record | {"position": tuple(record["position"])})


def set_origin(part: bpy.types.Collection, kind: AnyKind, origin: Origin | None) -> None:
    if origin != origin_of(part, kind):
        journal.put(kind.settings(part), origin=json.dumps(asdict(origin)) if origin else "")


def origins_in(root: bpy.types.Collection) -> dict[Origin, list[Placed]]:
    """Each place that a part records, with those parts and all their credits.

    A part with no record, such as a track that was drawn beside an imported one, is not listed.
    """
    places: dict[Origin, list[tuple[Placed, str]]] = {}
    for kind in KINDS:
        for part in parts(root, kind):
            if (origin := origin_of(part, kind)) and any(map(kind.is_marker, part.all_objects)):
                place = replace(origin, credit="")
                places.setdefault(place, []).append(((part, kind), origin.credit))
    return {
        replace(place, credit=joined_credits(x for _, x in found)): [each for each, _ in found]
        for place, found in places.items()
    }


def shared_origin(root: bpy.types.Collection) -> Origin | None:
    """None if the parts disagree, since any one origin would then be wrong for some."""
    found = list(origins_in(root))
    return found[0] if len(found) == 1 and found[0] != Origin() else None


def recorded_origin(root: bpy.types.Collection) -> Origin | None:
    """What the whole level records. Parts that disagree on the place still keep their credits."""
    if len(found := origins_in(root)) < 2:
        return shared_origin(root)
    credit = joined_credits(each.credit for each in found)
    return Origin(credit=credit) if credit else None


def why_mixed(root: bpy.types.Collection) -> str | None:
    """Why the level has no place in the world although its parts have, if that is so."""
    names = [placed[0][0].name for placed in origins_in(root).values()]
    if len(names) < 2:
        return None
    return (
        f"{names[0]} and {names[1]} come from different places, so an export of both records no "
        "origin, only their credits; export each collection alone to keep its origin."
    )
