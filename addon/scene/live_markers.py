"""Having game markers follow their roads after every change, and only where there are any."""

from contextlib import suppress
from weakref import WeakKeyDictionary

import bpy

from ...core.errors import TrackwrightError
from . import live
from .changes import CHANGES
from .fields import unit_scale
from .following import keep_on_road
from .migrations import DATA_VERSION
from .parts import TRACK, parts
from .properties import TrackSettings
from .track_kind import remembered_links

_followed: WeakKeyDictionary[live.TrackView, int] = WeakKeyDictionary()
"""The states in which the markers were in their places, each with its arrangement."""


def follow_roads(scene: bpy.types.Scene) -> None:
    for part in parts(scene.collection, TRACK):
        settings = TrackSettings.of(part)
        if settings.next_marker_id and settings.version == DATA_VERSION and not part.library:
            view = live.view_of(scene, part, TRACK)
            if view.data.markers and _followed.get(view) != CHANGES.arrangement:
                with suppress(TrackwrightError):  # One under a flat parent cannot go there.
                    keep_on_road(part, view.compiled, remembered_links(part), unit_scale(scene))
                _followed[live.view_of(scene, part, TRACK)] = CHANGES.arrangement
