"""What an import does to a level on its way into a scene."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...core.errors import TrackwrightError
from ...core.fix import Data
from ...core.formats.globe import to_degrees
from ...core.formats.origins import moved, positions_of, rebased
from ...core.level import LOOKS, Level, Look, Origin, Track
from ...core.mending.changes import Change
from ...core.modelled.ribbons import usual_tolerance
from ...core.track.edits import renumber
from ...core.track.simplify import simplify
from . import journal
from .framing import usual_width
from .kind import Kind
from .parts import ROADS, TRACK
from .reader import read_level

_APART = 100.0  # Metres between a town and what it makes way for.


def placed_among(level: Level, origins: Iterable[Origin]) -> Level | None:
    """About the first of a scene's origins that is of its kind and near, if there is one."""
    level = replace(level, origin=level.origin or Origin())
    return next(filter(None, (rebased(level, each) for each in origins)), None)


def moved_aside(level: Level, scene: bpy.types.Scene) -> Level | None:
    """A town from the globe goes east of the scene's level, if it would lie on that."""
    origin = level.origin or Origin()
    if not level.roads.links or origin.latitude is None or origin.longitude is None:
        return None
    own, taken = positions_of(level)[:, :2], positions_of(read_level(scene))[:, :2]
    if not len(taken) or (own.min(0) > taken.max(0)).any() or (own.max(0) < taken.min(0)).any():
        return None
    east = float(taken[:, 0].max() - own[:, 0].min() + _APART)
    latitude, longitude = map(float, to_degrees(np.array([-east, 0.0]), origin))
    further_west = replace(origin, latitude=latitude, longitude=longitude)
    return rebased(level, further_west) or moved(level, (east, 0.0, 0.0))


def mended(level: Level) -> tuple[Level, list[Change]]:
    """Fix All, but what is only unfinished, such as nodes that nothing leads to yet, stays."""
    changes: list[Change] = []

    def mend(kind: Kind[Data, Any], data: Data) -> Data:
        found = kind.compile(data).diagnostics
        fixes = [(each, kind.fixes[each.code]) for each in found if each.code in kind.fixes]
        unfinished = {x for each, fix in fixes if fix.deletes for x in each.nodes}
        data, made = kind.mend(data, None, unfinished)
        changes.extend(made)
        return data

    tracks = tuple(mend(TRACK, each) for each in level.tracks)
    return replace(level, tracks=tracks, roads=mend(ROADS, level.roads)), changes


def simplified(level: Level, *, keep_ids: bool) -> Level:
    """A track that cannot be simplified stays as it is, with a warning."""

    def fewer(track: Track) -> Track:
        try:
            track = simplify(track, usual_tolerance(usual_width(track.nodes)))
        except TrackwrightError as error:
            journal.warn(str(error))
            return track
        return track if keep_ids else renumber(track)

    return replace(level, tracks=tuple(map(fewer, level.tracks)))


def dressed(level: Level) -> Level:
    """With the look of a newly drawn track, where the file gave none."""
    tracks = (replace(x, look=LOOKS["circuit"]) if x.look == Look() else x for x in level.tracks)
    return replace(level, tracks=tuple(tracks))
