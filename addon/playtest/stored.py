"""What a .blend file stores of playtests: the settings for the next one, and each track's last."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial

import bpy
from bpy.props import CollectionProperty, IntProperty, StringProperty

from ...core.playtesting.results import MEASURES, Playtest
from ...core.playtesting.settings import PlaytestSettings
from ...core.precision import stored_number
from ...core.race.incidents import IncidentKind
from ..bake.stored import RaceBakeSettings
from ..scene import journal
from ..scene.changes import redraw
from ..scene.fields import choice, integer, switch
from ..scene.ownership import is_local
from ..scene.typed import Attached, Items
from .packing import pack, unpack

_USUAL = PlaytestSettings()
_RECORD_FIELDS = ("name", "result", "mended")


@dataclass(frozen=True, kw_only=True)
class Basis:
    """What a playtest was run on."""

    version: str
    digest: str
    checksum: float
    """Of the nodes' places. It tells a moved node in far less time than the digest does."""
    levers: Mapping[int, bool]
    settings: PlaytestSettings
    """The scene's, which a script's arguments may have overruled."""


@dataclass(frozen=True, eq=False)
class Result:
    playtest: Playtest
    basis: Basis
    width: float
    """The road's usual one, which sizes all that is drawn."""


class Record(bpy.types.PropertyGroup):
    # As bytes, since glTF writes a group of text and numbers among the custom properties.
    result: bytes = StringProperty(
        name="Result", description="What the playtest found, packed", subtype="BYTE_STRING"
    )
    mended: str = StringProperty(
        name="Mended", description="Stands for the track as the playtest's last fix left it"
    )


class OwnRecord(Record, Attached[bpy.types.Collection]):
    attached = bpy.types.Collection, "trackwright_playtest"


class LinkedRecord(Record):
    """For a track of another file, which can keep nothing. It has that collection's full name."""


class PlaytestOptions(Attached[bpy.types.Scene]):
    attached = bpy.types.Scene, "trackwright_playtest"

    races: int = integer(
        "Races", "How many races. More make the counts surer", _USUAL.races, min=1, soft_max=200
    )
    seed: int = integer("Seed", "The same seed gives the same races", _USUAL.seed)
    show: bool = switch("Show", "Draw the playtest's result on the track", True, update=redraw)
    measure: IncidentKind = choice(
        "Colour",
        "What the road's colour counts",
        ("pass", MEASURES["pass"], "Where one car overtakes another"),
        ("contact", MEASURES["contact"], "Where a car touches another, or a wall"),
        ("off", MEASURES["off"], "Where cars leave the road"),
        ("reset", MEASURES["reset"], "Where cars have to be put back on the road"),
        update=redraw,
    )
    linked: Items[LinkedRecord] = CollectionProperty(
        type=LinkedRecord, name="Linked", description="The playtests of linked tracks"
    )


class FindingList(Attached[bpy.types.WindowManager]):
    attached = bpy.types.WindowManager, "trackwright_findings"

    page: int = IntProperty(
        name="Page", description="Which of the findings are listed", default=1, min=1
    )


def settings_in(scene: bpy.types.Scene) -> PlaytestSettings:
    options, race = PlaytestOptions.of(scene), RaceBakeSettings.of(scene)
    low, high = sorted(map(stored_number, (race.worst, race.best)))
    return PlaytestSettings(
        races=options.races,
        seed=options.seed,
        cars=race.cars if race.is_property_set("cars") else None,
        laps=race.laps,
        competence=(low, high),
    )


def record_of(scene: bpy.types.Scene, part: bpy.types.Collection) -> Record | None:
    """None for a track that has had no playtest. A linked one may bring its own."""
    if not is_local(part) and part.name_full in (linked := PlaytestOptions.of(scene).linked):
        return linked[part.name_full]
    return OwnRecord.of(part) if OwnRecord.is_on(part) and OwnRecord.of(part).result else None


# Panels and the overlay ask at every redraw.
_unpacked: Callable[[bytes], Result | None] = lru_cache(maxsize=32)(partial(unpack, type_=Result))


def result_of(scene: bpy.types.Scene, part: bpy.types.Collection) -> Result | None:
    """None also for one that cannot be read."""
    record = record_of(scene, part)
    return _unpacked(record.result) if record else None


def keep(scene: bpy.types.Scene, part: bpy.types.Collection, result: Result | None) -> None:
    """In place of the track's last one. None only removes that."""
    packed = pack(result) if result else b""
    if is_local(part):
        journal.put(OwnRecord.of(part), result=packed, mended="")
        if bpy.app.version >= (5, 0):  # An older file leaves a copy among the custom properties.
            journal.on_success(part.pop, OwnRecord.attached[1], None)
        return
    linked = PlaytestOptions.of(scene).linked
    others = {each.name_full for each in bpy.data.collections if each != part}
    rows = [(each.name, each.result, each.mended) for each in linked if each.name in others]
    journal.put_items(linked, _RECORD_FIELDS, rows + [(part.name_full, packed, "")] * bool(result))
