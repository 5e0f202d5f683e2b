"""What a .blend file stores of an item, a boost or another of a track's `Marker`s."""

import math
from collections.abc import Iterator

import bpy
from bpy.props import StringProperty

from ...core.level import Marker
from ...core.track.marker_rows import tidied
from . import journal
from .animation import is_animated
from .changes import touch
from .declared import Declared, holds
from .fields import NO_ID, number
from .ownership import is_local, plain_name
from .properties import MarkerSettings

KNOWN_KINDS = {"item": "For the game to hand out", "boost": "Speeds cars up"}
NEWLY_MARKED: set[int] = set()
"""The `session_uid` of each empty that has been given a kind, and has yet to get an id."""
_SHARE = 0.15  # Of the marker's size. The overlay draws all of it.


def kinds_in_use(_owner: object, _context: object, _typed: str) -> Iterator[tuple[str, str]]:
    """What a field for the kind suggests."""
    yield from KNOWN_KINDS.items()
    used = {GameMarkerSettings.of(x).kind for x in bpy.data.objects if GameMarkerSettings.is_on(x)}
    yield from ((each, "") for each in sorted(used - {"", *KNOWN_KINDS}))


def usual_name(kind: str, id_: int) -> str:
    return f"{kind.strip()[:12].title() or 'Marker'} {id_:03}"


def fit_name(settings: "GameMarkerSettings") -> None:
    """Name the empty for its kind and its id, unless the artist has named it."""
    obj, name = settings.id_data, usual_name(settings.kind, settings.id)
    if plain_name(obj.name) == settings.given_name != name and is_local(obj):
        journal.put(obj, name=name)
        journal.put(settings, given_name=name)


def fit_size(settings: "GameMarkerSettings") -> None:
    """Keep the empty in proportion to the marker, unless the artist has sized it."""
    obj = settings.id_data
    ours = math.isclose(obj.empty_display_size, settings.given_size, rel_tol=1e-5)
    if ours and is_local(obj) and not is_animated(obj, "empty_display_size"):
        journal.put(obj, empty_display_size=_SHARE * settings.size)
        journal.put(settings, given_size=obj.empty_display_size)


def _follow_fields(settings: "GameMarkerSettings", context: bpy.types.Context) -> None:
    """An operator fits the empty itself, where a failure can take that back."""
    if not journal.is_open():
        if settings.kind != (kind := tidied(settings.kind)):
            settings.kind = kind
        fit_name(settings)
        fit_size(settings)
    if settings.kind and settings.id == NO_ID:
        NEWLY_MARKED.add(settings.id_data.session_uid)
    touch(settings, context)


# The heading is the empty's own rotation.
@holds(
    Marker,
    but=["heading"],
    on_change=lambda _: _follow_fields,
    kind={"default": "", "search": kinds_in_use, "search_options": {"SUGGESTION"}},
    size={"step": 10},
)
class GameMarkerSettings(MarkerSettings, Declared):
    attached = bpy.types.Object, "trackwright_marker"

    kind: str
    size: float
    given_size: float = number(
        "Given Size", "The empty's size as Trackwright set it. Any other is the artist's", 0.0
    )
    anchors: str = StringProperty(
        name="Anchors", description="Where it last stood, and where that is on the road, as JSON"
    )
